#include "media/scene/vertices.h"

#include "media/scene/report.h"

#include <stdlib.h>
#include <string.h>

/* Floats and joints are both words of 4 bytes. */
static const void *gather(const void *values, size_t words, const uint32_t *sources, uint32_t count) {
  if (!values)
    return NULL;
  size_t size = 4 * words;
  char *gathered = model_alloc(count, size);
  for (size_t i = 0; i < count; i++)
    memcpy(gathered + i * size, (const char *)values + sources[i] * size, size);
  return gathered;
}

void vertices_gather(model_primitive *primitive, const uint32_t *sources, uint32_t count) {
  model_target *targets = primitive->targets;
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++) {
    primitive->attributes[kind] =
        gather(primitive->attributes[kind], attribute_kinds[kind].floats, sources, count);
    for (uint32_t i = 0; i < primitive->target_count; i++)
      targets[i].deltas[kind] =
          gather(targets[i].deltas[kind], attribute_kinds[kind].delta_floats, sources, count);
  }
  primitive->joints = gather(primitive->joints, primitive->influences, sources, count);
  primitive->weights = gather(primitive->weights, primitive->influences, sources, count);
  primitive->vertex_count = count;
}

static const uint32_t *each_in_turn(uint32_t count) {
  uint32_t *indices = MODEL_NEW(uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    indices[i] = i;
  return indices;
}

/* `used` has a byte for each of the `span` vertices from `lowest`. Those that stay keep their order. */
static void keep_used(model_primitive *primitive, const uint8_t *used, uint32_t lowest, uint32_t span) {
  uint32_t *sources = MODEL_NEW(uint32_t, span), *places = MODEL_NEW(uint32_t, span), count = 0;
  for (uint32_t i = 0; i < span; i++)
    if (used[i]) {
      places[i] = count;
      sources[count++] = lowest + i;
    }
  uint32_t *indices = MODEL_NEW(uint32_t, primitive->index_count);
  for (uint32_t i = 0; i < primitive->index_count; i++)
    indices[i] = places[primitive->indices[i] - lowest];
  primitive->indices = indices;
  vertices_gather(primitive, sources, count);
  free(sources);
  free(places);
}

void vertices_index(model_primitive *primitive) {
  if (!primitive->indices) {
    primitive->indices = each_in_turn(primitive->index_count);
    primitive->vertex_count = primitive->index_count;
    return;
  }
  const uint32_t *indices = primitive->indices, count = primitive->index_count;
  uint32_t lowest = UINT32_MAX, highest = 0;
  for (uint32_t i = 0; i < count; i++) {
    lowest = indices[i] < lowest ? indices[i] : lowest;
    highest = indices[i] > highest ? indices[i] : highest;
  }
  if (highest >= primitive->vertex_count)
    refuse("bad-file", "a mesh of %u vertices has the index %u", primitive->vertex_count, highest);
  uint32_t span = highest - lowest + 1;
  uint8_t *used = MODEL_NEW(uint8_t, span);
  for (uint32_t i = 0; i < count; i++)
    used[indices[i] - lowest] = 1;
  if (span < primitive->vertex_count || memchr(used, 0, span))
    keep_used(primitive, used, lowest, span);
  free(used);
}

void vertices_separate(model_primitive *primitive) {
  vertices_gather(primitive, primitive->indices, primitive->index_count);
  primitive->indices = each_in_turn(primitive->index_count);
}
