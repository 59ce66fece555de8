/* Descriptors that have grown since a host was built. What its shorter ones lack is zero. */
#include "graph/declare.h"

#include <string.h>

static const weft_draw *widen_draws(arena *arena, const void *draws, uint32_t count, size_t draw_bytes) {
  weft_draw *wide = ARENA_NEW(arena, weft_draw, count);
  for (uint32_t i = 0; wide && i < count; i++)
    memcpy(&wide[i], (const char *)draws + i * draw_bytes, MIN(draw_bytes, sizeof *wide));
  return wide;
}

weft_pass weft_graph_render_sized(weft_graph *graph, const weft_render_desc *desc, size_t desc_bytes,
                                  size_t draw_bytes) {
  weft_render_desc wide = {0};
  memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  if (draw_bytes != sizeof(weft_draw))
    wide.draws = widen_draws(&graph->arena, wide.draws, wide.draw_count, draw_bytes);
  return graph->arena.failed ? (weft_pass){0} : graph_add_render(graph, &wide);
}

weft_resource weft_graph_buffer_sized(weft_graph *graph, const weft_buffer_desc *desc, size_t desc_bytes) {
  weft_buffer_desc wide = {0};
  memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  return graph_add_buffer(graph, &wide);
}

weft_pass weft_graph_compute_sized(weft_graph *graph, const weft_compute_desc *desc, size_t desc_bytes) {
  if (desc_bytes == sizeof *desc)
    return graph_add_compute(graph, desc);
  weft_compute_desc wide = {0};
  memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  return graph_add_compute(graph, &wide);
}

weft_pass weft_graph_upload_sized(weft_graph *graph, const weft_upload_desc *desc, size_t desc_bytes) {
  weft_upload_desc wide = {0};
  memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  return graph_add_upload(graph, &wide);
}

#undef weft_graph_buffer
#undef weft_graph_compute
#undef weft_graph_render
#undef weft_graph_upload

weft_resource weft_graph_buffer(weft_graph *graph, const weft_buffer_desc *desc) {
  return weft_graph_buffer_sized(graph, desc, offsetof(weft_buffer_desc, stride));
}

weft_pass weft_graph_compute(weft_graph *graph, const weft_compute_desc *desc) {
  return weft_graph_compute_sized(graph, desc, offsetof(weft_compute_desc, groups));
}

weft_pass weft_graph_render(weft_graph *graph, const weft_render_desc *desc) {
  return weft_graph_render_sized(graph, desc, offsetof(weft_render_desc, stencil.unread),
                                 offsetof(weft_draw, base_vertex));
}

weft_pass weft_graph_upload(weft_graph *graph, const weft_upload_desc *desc) {
  return weft_graph_upload_sized(graph, desc, offsetof(weft_upload_desc, layer));
}
