/* A render pass's fixed-function state: its checks, the features that it needs, and its hashes. */
#include "base/hash.h"
#include "graph/declare.h"

#include <math.h>

static const weft_equation NAMED_BLENDS[] = {
    [WEFT_BLEND_OVER] = {WEFT_FACTOR_ONE, WEFT_FACTOR_ONE_MINUS_SRC_ALPHA, WEFT_BLEND_OP_ADD},
    [WEFT_BLEND_ADD] = {WEFT_FACTOR_ONE, WEFT_FACTOR_ONE, WEFT_BLEND_OP_ADD},
    [WEFT_BLEND_MULTIPLY] = {WEFT_FACTOR_DST_COLOR, WEFT_FACTOR_ZERO, WEFT_BLEND_OP_ADD},
    [WEFT_BLEND_MIN] = {WEFT_FACTOR_ONE, WEFT_FACTOR_ONE, WEFT_BLEND_OP_MIN},
    [WEFT_BLEND_MAX] = {WEFT_FACTOR_ONE, WEFT_FACTOR_ONE, WEFT_BLEND_OP_MAX},
};

static weft_target_state target_state(const weft_render_desc *desc, uint32_t index) {
  weft_target_state state = desc->targets ? desc->targets[index] : (weft_target_state){.blend = desc->blend};
  if ((unsigned)state.blend < COUNT_OF(NAMED_BLENDS))
    state.color = state.alpha = NAMED_BLENDS[state.blend];
  return state;
}

void raster_copy_state(weft_graph *graph, graph_pass *pass, const weft_render_desc *desc) {
  graph_raster *raster = pass->raster;
  for (uint32_t i = 0; i < raster->color_count; i++)
    raster->targets[i] = target_state(desc, i);
  if (desc->targets ? desc->blend != WEFT_BLEND_NONE : desc->blend == WEFT_BLEND_EQUATIONS)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "must have either `targets`, or a `blend` that needs no equations");
  raster->topology = desc->topology;
  raster->cull = desc->cull;
  raster->clockwise = desc->clockwise;
  raster->wireframe = desc->wireframe;
  raster->line_width = desc->line_width != 0 ? desc->line_width : 1;
  raster->alpha_to_coverage = desc->alpha_to_coverage;
  raster->depth_test = desc->depth_test;
  raster->depth_read_only = desc->depth_read_only;
  raster->depth_clamp = desc->depth_clamp;
  raster->depth_bias = desc->depth_bias;
  raster->depth_bias_slope = desc->depth_bias_slope;
  raster->stencil = desc->stencil;
  raster->back_stencil = desc->back_stencil.enabled ? desc->back_stencil : desc->stencil;
  for (size_t i = 0; i < COUNT_OF(raster->blend_constant); i++)
    raster->blend_constant[i] = desc->blend_constant[i];
  if (desc->viewport)
    raster->viewport = arena_copy(&graph->arena, desc->viewport, 1, sizeof *desc->viewport);
  if (desc->scissor)
    raster->scissor = arena_copy(&graph->arena, desc->scissor, 1, sizeof *desc->scissor);
}

/* ---- Checks ---- */

static bool is_equation(weft_equation equation) {
  return MAX((unsigned)equation.src, (unsigned)equation.dst) <= WEFT_FACTOR_ONE_MINUS_SRC1_ALPHA &&
         (unsigned)equation.op <= WEFT_BLEND_OP_MAX;
}

static bool is_stencil(const weft_stencil *stencil) {
  return (unsigned)stencil->test <= WEFT_COMPARE_NEVER &&
         MAX(MAX((unsigned)stencil->pass, (unsigned)stencil->fail), (unsigned)stencil->depth_fail) <=
             WEFT_STENCIL_DECREMENT_CLAMP;
}

static bool has_known_settings(const graph_raster *raster) {
  for (const weft_target_state *state = raster->targets; state < raster->targets + raster->color_count;
       state++)
    if ((unsigned)state->blend > WEFT_BLEND_EQUATIONS || !is_equation(state->color) ||
        !is_equation(state->alpha) || state->unwritten > ALL_COLOR_CHANNELS)
      return false;
  return (unsigned)raster->topology <= WEFT_TOPOLOGY_LINE_STRIP &&
         (unsigned)raster->cull <= WEFT_CULL_FRONT && (unsigned)raster->depth_test <= WEFT_COMPARE_NEVER &&
         is_stencil(&raster->stencil) && is_stencil(&raster->back_stencil) &&
         raster->back_stencil.enabled == raster->stencil.enabled && raster->line_width > 0;
}

static bool takes_second_source(const weft_target_state *state) {
  return MAX(MAX(state->color.src, state->color.dst), MAX(state->alpha.src, state->alpha.dst)) >=
         WEFT_FACTOR_SRC1_COLOR;
}

static void check_second_source(weft_graph *graph, graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  bool is_taken = false;
  for (uint32_t i = 0; i < raster->color_count; i++)
    is_taken |= takes_second_source(&raster->targets[i]);
  if (is_taken && raster->color_count > 1)
    pass_report(graph, pass, WEFT_UNSUPPORTED,
                "blends with a src1 factor, so it may have only one colour target");
  else if (is_taken && !pass->program->raster.has_second_source)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "blends with a src1 factor, so its fragment shader needs an output with "
                "layout(location = 0, index = 1)");
  else if (!is_taken && pass->program->raster.has_second_source)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has a fragment output with index 1, which only a blend with a src1 factor reads");
  else if (is_taken)
    pass_need(pass, FEATURE_DUAL_SOURCE_BLEND);
}

void pass_check_viewport(weft_graph *graph, graph_pass *pass, const weft_viewport *viewport) {
  if (!viewport)
    return;
  if (!isfinite(viewport->x + viewport->y + viewport->width + viewport->height) || viewport->width <= 0 ||
      viewport->height == 0)
    pass_report(
        graph, pass, WEFT_BAD_VALUE,
        "has a viewport of %g by %g at (%g, %g); it needs a width above 0, and a height that is not 0",
        viewport->width, viewport->height, viewport->x, viewport->y);
  for (int i = 0; viewport->has_depth && i < 2; i++)
    if (!(viewport->depth[i] >= 0 && viewport->depth[i] <= 1))
      pass_report(graph, pass, WEFT_BAD_VALUE, "has a viewport with a depth of %g; it must be from 0 to 1",
                  viewport->depth[i]);
}

static uint64_t hash_target(uint64_t hash, const weft_target_state *state) {
  return HASH(hash, state->blend != WEFT_BLEND_NONE, state->color.src, state->color.dst, state->color.op,
              state->alpha.src, state->alpha.dst, state->alpha.op, state->unwritten);
}

static void add_needs(graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  for (uint32_t i = 1; i < raster->color_count; i++)
    if (hash_target(0, &raster->targets[i]) != hash_target(0, &raster->targets[0]))
      pass_need(pass, FEATURE_INDEPENDENT_BLEND);
  if (raster->wireframe)
    pass_need(pass, FEATURE_WIREFRAME);
  if (raster->depth_clamp)
    pass_need(pass, FEATURE_DEPTH_CLAMP);
  if (raster->line_width != 1)
    pass_need(pass, FEATURE_WIDE_LINES);
}

/* What the stages need is not all in their SPIR-V: one capability stands for both task and mesh shaders. */
static void check_stages(weft_graph *graph, graph_pass *pass) {
  const program *program = pass->program;
  if (program->raster.reads_view)
    pass_need(pass, FEATURE_MULTIVIEW);
  if (!program_has_stage(program, STAGE_MESH))
    return;
  pass_need(pass, FEATURE_MESH_SHADER);
  if (program_has_stage(program, STAGE_TASK))
    pass_need(pass, FEATURE_TASK_SHADER);
  if (program->raster.reads_view)
    pass_need(pass, FEATURE_MESH_MULTIVIEW);
  if (pass->raster->topology != WEFT_TOPOLOGY_TRIANGLES)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has a `topology`, but a mesh shader declares its own; leave it out");
}

static void check_coverage(weft_graph *graph, graph_pass *pass) {
  const program *program = pass->program;
  if (pass->raster->alpha_to_coverage &&
      !(program->raster.with_alpha & 1 && program->outputs[0] == SCALAR_FLOAT))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has `alpha_to_coverage`, so its fragment shader's first output must be a vec4");
}

static bool reads_source_alpha(weft_factor factor) {
  return factor == WEFT_FACTOR_SRC_ALPHA || factor == WEFT_FACTOR_ONE_MINUS_SRC_ALPHA ||
         factor == WEFT_FACTOR_SRC_ALPHA_SATURATE;
}

/* An output with no alpha leaves that undefined. */
static void check_source_alpha(weft_graph *graph, graph_pass *pass) {
  for (uint32_t i = 0; i < pass->raster->color_count; i++) {
    const weft_target_state *state = &pass->raster->targets[i];
    if (state->blend == WEFT_BLEND_EQUATIONS && !(pass->program->raster.with_alpha >> i & 1) &&
        (reads_source_alpha(state->color.src) || reads_source_alpha(state->color.dst)))
      pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                  "blends its colour target %u by the source's alpha, so that output must be a vec4", i + 1);
  }
}

void raster_check_state(weft_graph *graph, graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  if (!has_known_settings(raster)) {
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has an unknown topology, cull, blend, line width, depth test or stencil setting");
  } else if (pass->program) {
    check_stages(graph, pass);
    check_second_source(graph, pass);
    check_coverage(graph, pass);
    check_source_alpha(graph, pass);
  }
  pass_check_viewport(graph, pass, raster->viewport);
  add_needs(pass);
}

/* ---- Hashes ---- */

static uint64_t hash_stencil(uint64_t hash, const weft_stencil *stencil) {
  if (!stencil->enabled)
    return hash;
  return HASH(hash, stencil->reference, stencil->test, stencil->pass, stencil->fail, stencil->depth_fail,
              stencil->unread, stencil->unwritten);
}

uint64_t raster_hash_state(uint64_t hash, const graph_raster *raster) {
  for (uint32_t i = 0; i < raster->color_count; i++)
    hash = hash_target(hash, &raster->targets[i]);
  const float numbers[] = {raster->depth_bias, raster->depth_bias_slope, raster->line_width};
  hash = hash_bytes(hash, numbers, sizeof numbers);
  hash = hash_bytes(hash, raster->blend_constant, sizeof raster->blend_constant);
  hash = hash_stencil(hash_stencil(hash, &raster->stencil), &raster->back_stencil);
  return HASH(hash, raster->topology, raster->cull, raster->clockwise, raster->wireframe,
              raster->alpha_to_coverage, raster->depth_test, raster->depth_read_only, raster->depth_clamp);
}

uint64_t raster_hash_region(uint64_t hash, const weft_viewport *viewport, const weft_scissor *scissor) {
  if (viewport) {
    const float numbers[] = {viewport->x,      viewport->y,        viewport->width,
                             viewport->height, viewport->depth[0], viewport->depth[1]};
    hash = hash_bytes(HASH(hash, viewport->has_depth), numbers, sizeof numbers);
  }
  return scissor ? hash_bytes(hash, scissor, sizeof *scissor) : hash;
}
