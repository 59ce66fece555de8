/* Buffers. */
#include "base/hash.h"
#include "graph/declare.h"

#define MAX_BUFFER_BYTES (UINT64_C(1) << 40)

static weft_status check_buffer(uint64_t bytes, size_t data_bytes, weft_error *why) {
  if (bytes == 0 || bytes % 4)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %llu bytes; it needs a positive multiple of 4",
                (unsigned long long)bytes);
  if (bytes > MAX_BUFFER_BYTES)
    return fail(why, WEFT_LIMIT, NOWHERE, "takes %.0f MiB; the limit is 1 TiB", mebibytes(bytes));
  if (data_bytes > bytes)
    return fail(why, WEFT_BAD_VALUE, NOWHERE, "has %zu bytes of data, but holds only %llu", data_bytes,
                (unsigned long long)bytes);
  return WEFT_OK;
}

weft_resource graph_add_buffer(weft_graph *graph, const weft_buffer_desc *desc) {
  uint64_t bytes = desc->bytes ? desc->bytes : desc->data_bytes;
  weft_error why;
  if (check_buffer(bytes, desc->data_bytes, &why))
    return graph_refuse_resource(graph, RESOURCE_BUFFER, desc->name, desc->origin, &why);
  graph_resource buffer = {.name = desc->name,
                           .origin = desc->origin,
                           .kind = RESOURCE_BUFFER,
                           .bytes = bytes,
                           .stride = desc->stride,
                           .mips = 1,
                           .layers = 1,
                           .samples = 1,
                           .has_clear = desc->has_clear,
                           .keep = desc->keep,
                           .clear = {desc->has_clear ? desc->clear : 0},
                           .data = desc->data_bytes ? desc->data : NULL,
                           .data_bytes = desc->data_bytes};
  return graph_add_resource(graph, buffer);
}

static weft_plane buffer_plane(const graph_resource *buffer, weft_view view) {
  (void)view;
  return (weft_plane){.bytes = buffer->bytes};
}

static uint64_t hash_buffer(const graph_resource *buffer) {
  return HASH(0, buffer->bytes);
}

const resource_traits BUFFER_TRAITS = {
    .noun = "buffer",
    .form = FORM_LINEAR,
    .uses = 1 << USE_SAMPLED | 1 << USE_STORAGE | 1 << USE_UNIFORM | 1 << USE_ATTRIBUTE | 1 << USE_INDIRECT |
            1 << USE_COPY | 1 << USE_CLEAR,
    .plane = buffer_plane,
    .hash_shape = hash_buffer,
};
