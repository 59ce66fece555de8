/* A render pass's targets, and its fixed-function state. */
#ifndef WEFT_GRAPH_RASTER_H
#define WEFT_GRAPH_RASTER_H

#include "shader/program.h"

enum { ALL_COLOR_CHANNELS = 15 };

typedef struct graph_raster {
  weft_view colors[PROGRAM_MAX_OUTPUTS];
  weft_target_state targets[PROGRAM_MAX_OUTPUTS]; /* each with its equations, and they zero if it has none */
  uint32_t color_count;
  weft_view depth;
  weft_topology topology;
  weft_cull cull;
  weft_compare depth_test;
  bool depth_read_only, covers, clockwise, wireframe, depth_clamp, alpha_to_coverage;
  float depth_bias, depth_bias_slope, line_width;
  float blend_constant[4];
  weft_stencil stencil, back_stencil;
  const weft_viewport *viewport; /* NULL for all of the targets, as is the next */
  const weft_scissor *scissor;
} graph_raster;

static inline bool stencil_writes(const weft_stencil *stencil) {
  return stencil->enabled && stencil->unwritten != UINT8_MAX &&
         (stencil->pass || stencil->fail || stencil->depth_fail);
}

static inline bool raster_writes_depth_target(const graph_raster *raster) {
  return !raster->depth_read_only || stencil_writes(&raster->stencil) ||
         stencil_writes(&raster->back_stencil);
}

#endif
