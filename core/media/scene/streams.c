#include "media/scene/streams.h"

#include "media/scene/records.h"

#include <string.h>

/* Words that have to be put together gather here on their way out. */
static struct {
  uint32_t words[1 << 14];
  size_t count;
} batch;

static void flush_batch(void) {
  put_piece(batch.words, batch.count * sizeof *batch.words);
  batch.count = 0;
}

/* Room for a few words, zeroed. */
static uint32_t *take_words(size_t count) {
  if (batch.count + count > sizeof batch.words / sizeof *batch.words)
    flush_batch();
  batch.count += count;
  return memset(batch.words + batch.count - count, 0, count * sizeof *batch.words);
}

static void put_words(const void *words, size_t count) {
  flush_batch();
  put_lasting_piece(words, 4 * count);
}

static void begin_stream(const char *name, size_t words) {
  begin_record(RECORD_BYTES, name, 4 * words);
}

static void end_stream(void) {
  flush_batch();
  end_record();
}

static const model_primitive *vertex_block(const model *model, const layout *layout, uint32_t index) {
  return &model->primitives.items[layout->vertex_blocks.items[index]];
}

static bool any_has(const model *model, const layout *layout, int kind) {
  for (uint32_t i = 0; i < layout->vertex_blocks.count; i++)
    if (vertex_block(model, layout, i)->attributes[kind])
      return true;
  return false;
}

static void put_attribute(const model *model, const layout *layout, int kind) {
  static const float white[] = {1, 1, 1, 1}, zero[4];
  size_t floats = attribute_kinds[kind].floats;
  begin_stream(attribute_kinds[kind].name, floats * layout->vertex_count);
  for (uint32_t i = 0; i < layout->vertex_blocks.count; i++) {
    const model_primitive *primitive = vertex_block(model, layout, i);
    if (primitive->attributes[kind])
      put_words(primitive->attributes[kind], floats * primitive->vertex_count);
    else
      for (uint32_t k = 0; k < primitive->vertex_count; k++)
        memcpy(take_words(floats), kind == ATTRIBUTE_COLOR ? white : zero, 4 * floats);
  }
  end_stream();
}

/* A vertex's joints or weights, `own` of them, with zeros up to the stream's width. */
static void put_padded(const void *words, size_t own, size_t width, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t *vertex = take_words(width);
    if (own)
      memcpy(vertex, (const char *)words + 4 * own * i, 4 * (own < width ? own : width));
  }
}

static void put_influences(const model *model, const layout *layout) {
  size_t width = layout->influences;
  begin_stream("joints", width * layout->vertex_count);
  for (uint32_t i = 0; i < layout->vertex_blocks.count; i++) {
    const model_primitive *primitive = vertex_block(model, layout, i);
    put_padded(primitive->joints, primitive->influences, width, primitive->vertex_count);
  }
  end_stream();
  begin_stream("weights", width * layout->vertex_count);
  for (uint32_t i = 0; i < layout->vertex_blocks.count; i++) {
    const model_primitive *primitive = vertex_block(model, layout, i);
    if (primitive->influences)
      put_padded(primitive->weights, primitive->influences, width, primitive->vertex_count);
    else
      for (uint32_t k = 0; k < primitive->vertex_count; k++)
        put_padded(&(float){1}, 1, width, 1);
  }
  end_stream();
}

static void put_index_block(const model_primitive *primitive, index_block block) {
  const uint32_t *indices = primitive->indices;
  if (!block.first_vertex && !block.mirrored) {
    put_words(indices, primitive->index_count);
    return;
  }
  for (size_t first = 0, count; first < primitive->index_count; first += count) {
    count = primitive->index_count - first < 3000 ? primitive->index_count - first : 3000;
    uint32_t *words = take_words(count);
    for (size_t i = 0; i < count; i++)
      words[i] = block.first_vertex + indices[first + (block.mirrored ? i + 2 - 2 * (i % 3) : i)];
  }
}

static void put_indices(const model *model, const layout *layout) {
  begin_stream("indices", layout->index_count);
  for (uint32_t i = 0; i < layout->index_blocks.count; i++) {
    index_block block = layout->index_blocks.items[i];
    put_index_block(&model->primitives.items[block.primitive], block);
  }
  end_stream();
}

static void put_target(const model_target *target, size_t vertex_count, size_t floats) {
  for (size_t vertex = 0; vertex < vertex_count; vertex++) {
    uint32_t *words = take_words(floats);
    for (size_t kind = 0, at = 0; at < floats; at += attribute_kinds[kind++].delta_floats) {
      size_t width = attribute_kinds[kind].delta_floats;
      if (target->deltas[kind])
        memcpy(words + at, target->deltas[kind] + width * vertex, 4 * width);
    }
  }
}

static void put_morphs(const model *model, const layout *layout) {
  begin_stream("morphs", layout->morph_count);
  for (uint32_t i = 0; i < layout->morph_blocks.count; i++) {
    const model_primitive *primitive = &model->primitives.items[layout->morph_blocks.items[i]];
    for (uint32_t k = 0; k < primitive->target_count; k++)
      put_target(&primitive->targets[k], primitive->vertex_count, layout->morph_floats);
  }
  end_stream();
}

void put_plain_streams(const model *model, const layout *layout) {
  put_indices(model, layout);
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++)
    if (kind != ATTRIBUTE_TANGENT && (kind == ATTRIBUTE_UV || any_has(model, layout, kind)))
      put_attribute(model, layout, kind);
  if (layout->influences)
    put_influences(model, layout);
}

void put_tangent_streams(const model *model, const layout *layout) {
  put_attribute(model, layout, ATTRIBUTE_TANGENT);
  if (layout->morph_count)
    put_morphs(model, layout);
}
