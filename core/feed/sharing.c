#include "feed/sharing.h"

#include "base/hash.h"
#include "graph/reading.h"

#include <string.h>

/* Vulkan copies to an image only from a multiple of its texel's size. */
enum { PLANE_ALIGNMENT = 64 };

static uint64_t hash_part(const weft_picture_layer *layer, weft_plane shape) {
  return HASH(reading_hash_layer(0, layer), shape.bytes, shape.width, shape.format);
}

/* Returns its place in a cell. */
static uint64_t add_layer(sharing *shared, const weft_picture_layer *layer, weft_plane shape, uint32_t mips) {
  for (uint32_t i = 0; i < shared->layer_count; i++)
    if (hash_part(&shared->layers[i], shared->shapes[i]) == hash_part(layer, shape))
      return shared->places[i];
  uint32_t added = shared->layer_count++;
  shared->layers[added] = *layer;
  shared->shapes[added] = shape;
  shared->mips[added] = mips;
  shared->places[added] = round_up(shared->cell_bytes, PLANE_ALIGNMENT);
  shared->cell_bytes = shared->places[added] + shape.bytes;
  return shared->places[added];
}

static void add_offset(sharing *shared, int64_t offset) {
  int64_t *leads = shared->leads;
  uint32_t at = 0;
  while (at < shared->lead_count && leads[at] < offset)
    at++;
  if (at < shared->lead_count && leads[at] == offset)
    return;
  memmove(leads + at + 1, leads + at, (shared->lead_count++ - at) * sizeof *leads);
  leads[at] = offset;
}

static stream_tap add_upload(sharing *shared, const weft_graph *graph, const graph_pass *pass) {
  const graph_reading *reading = reading_of(pass);
  weft_plane shape = graph_view_plane(graph, pass->to);
  shape.bytes = graph_view_bytes(graph, pass->to, pass->to.mips);
  add_offset(shared, reading->offset);
  return (stream_tap){.lead = reading->offset,
                      .place = add_layer(shared, &reading->layer, shape, pass->to.mips),
                      .bytes = shape.bytes};
}

stream_tap sharing_gather(const weft_graph *graph, const graph_pass *pass, sharing *shared) {
  shared->first = reading_first(graph, pass);
  shared->layer_count = 0;
  shared->lead_count = 0;
  shared->cell_bytes = 0;
  for (const graph_pass *each = shared->first; each; each = reading_next(graph, each))
    add_upload(shared, graph, each);
  stream_tap tap = add_upload(shared, graph, pass);
  tap.earliest = shared->earliest = shared->leads[0];
  tap.lead -= shared->earliest;
  for (uint32_t i = 0; i < shared->lead_count; i++)
    shared->leads[i] -= shared->earliest;
  return tap;
}

uint64_t sharing_hash(const sharing *shared) {
  uint64_t hash = hash_text(hash_text(0, shared->first->desc.name), shared->first->file);
  for (uint32_t i = 0; i < shared->layer_count; i++)
    hash = HASH(hash, hash_part(&shared->layers[i], shared->shapes[i]));
  return hash_bytes(hash, shared->leads, shared->lead_count * sizeof *shared->leads);
}
