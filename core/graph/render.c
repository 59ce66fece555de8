/* Render passes. */
#include "base/hash.h"
#include "graph/declare.h"

weft_pass graph_add_render(weft_graph *graph, const weft_render_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_RENDER);
  graph_raster *raster = pass ? ARENA_NEW(&graph->arena, graph_raster, 1) : NULL;
  if (!raster)
    return (weft_pass){0};
  pass_copy_calls(graph, pass, desc->shader, desc->binds, desc->bind_count, desc->draws, desc->draw_count);
  *raster = (graph_raster){.color_count = MIN(desc->color_count, PROGRAM_MAX_OUTPUTS),
                           .depth = desc->depth,
                           .covers = desc->covers};
  for (uint32_t i = 0; i < raster->color_count; i++)
    raster->colors[i] = desc->colors[i];
  pass->raster = raster;
  raster_copy_state(graph, pass, desc);
  if (desc->color_count > PROGRAM_MAX_OUTPUTS)
    pass_report(graph, pass, WEFT_LIMIT, "has %u colour targets; the limit is %d", desc->color_count,
                PROGRAM_MAX_OUTPUTS);
  return graph_pass_handle(graph, pass);
}

/* `first` is the pass's first good target, which the others must match. */
static bool check_target(weft_graph *graph, graph_pass *pass, weft_view *view, bool depth,
                         const weft_view **first) {
  if (!pass_resolve_view(graph, pass, view))
    return false;
  view->mips = 1;
  const graph_resource *image = graph_viewed(graph, *view);
  weft_plane plane = graph_view_plane(graph, *view);
  if (!resource_allows(image, depth ? USE_DEPTH : USE_COLOR) || resource_is_depth(image) != depth)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "has \"%s\" as its %s target, which needs a %s", image->name,
                depth ? "depth" : "colour", depth ? "depth image, such as d32f" : "colour image");
  else if (image->volume)
    pass_report(graph, pass, WEFT_UNSUPPORTED, "draws into the 3D image \"%s\"; write it from a compute pass",
                image->name);
  else if (view->layers > 1 && pass->program && !program_picks_layers(pass->program))
    pass_report(
        graph, pass, WEFT_BAD_VALUE,
        "draws into \"%s\", which has several layers; pick one with :layer(n), or have the shader write "
        "gl_Layer or read gl_ViewIndex",
        image->name);
  else if (*first && view->layers != (*first)->layers)
    pass_report(graph, pass, WEFT_BAD_VALUE, "has targets that differ in layers: \"%s\" has %u and \"%s\" %u",
                graph_viewed(graph, **first)->name, (*first)->layers, image->name, view->layers);
  else if (*first && (plane.width != pass->size[0] || plane.height != pass->size[1] ||
                      image->samples != graph_viewed(graph, **first)->samples))
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has targets that differ in size or samples: \"%s\" is %ux%u and \"%s\" %ux%u",
                graph_viewed(graph, **first)->name, pass->size[0], pass->size[1], image->name, plane.width,
                plane.height);
  else {
    *first = *first ? *first : view;
    pass_take_size(graph, pass, *view);
    return true;
  }
  return false;
}

static void check_color(weft_graph *graph, graph_pass *pass, uint32_t index) {
  const graph_raster *raster = pass->raster;
  const graph_resource *image = graph_viewed(graph, raster->colors[index]);
  const char *format = weft_format_describe(image->format)->name;
  static const char *const types[] = {"vec4", "ivec4", "uvec4"};
  scalar_type scalar = format_scalar(image->format);
  if (pass->program && index < pass->program->output_count && !(pass->program->output_gaps >> index & 1) &&
      pass->program->outputs[index] != scalar)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "draws into the %s image \"%s\", so that output must be a %s", format, image->name,
                types[scalar]);
  if (raster->targets[index].blend != WEFT_BLEND_NONE && scalar != SCALAR_FLOAT)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "blends into the %s image \"%s\", but integers do not blend",
                format, image->name);
  for (uint32_t i = 0; i < index; i++)
    if (raster->colors[i].resource.id == raster->colors[index].resource.id &&
        parts_overlap(parts_of(raster->colors[i]), parts_of(raster->colors[index])))
      pass_report(graph, pass, WEFT_FEEDBACK, "has \"%s\" as two of its targets; list it once", image->name);
}

/* The host's promise holds only where no state lets anything of the target through. */
static bool covers_target(const graph_pass *pass, const weft_target_state *state) {
  const graph_raster *raster = pass->raster;
  if (!raster->covers || state->blend != WEFT_BLEND_NONE || state->unwritten || raster->viewport ||
      raster->scissor || raster->wireframe || raster->alpha_to_coverage)
    return false;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    if (call->draw.viewport || call->draw.scissor)
      return false;
  return true;
}

static void use_targets(weft_graph *graph, graph_pass *pass, use_list *uses) {
  graph_raster *raster = pass->raster;
  const weft_view *first = NULL;
  for (uint32_t i = 0; i < raster->color_count; i++) {
    if (!check_target(graph, pass, &raster->colors[i], false, &first))
      continue;
    check_color(graph, pass, i);
    pass_add_use(graph, pass, uses, raster->colors[i],
                 (graph_use){.kind = USE_COLOR,
                             .reads = raster->targets[i].blend != WEFT_BLEND_NONE,
                             .writes = true,
                             .covers = covers_target(pass, &raster->targets[i])});
  }
  if (raster->depth.resource.id && check_target(graph, pass, &raster->depth, true, &first))
    pass_add_use(graph, pass, uses, raster->depth,
                 (graph_use){.kind = USE_DEPTH, .reads = true, .writes = raster_writes_depth_target(raster)});
  if (raster->stencil.enabled && !pass->broken &&
      !(raster->depth.resource.id && resource_has_stencil(graph_viewed(graph, raster->depth))))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has `stencil`, which needs a depth target of the format d32fs8");
}

static void check_outputs(weft_graph *graph, graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  if (!raster->color_count && !raster->depth.resource.id && !(pass->broken && graph->problems.count))
    pass_report(graph, pass, WEFT_BAD_VALUE, "has nothing to draw into; give it `color` or `depth`");
  else if (pass->program && pass->program->output_count != raster->color_count && pass->program->output_gaps)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "needs %u colour targets, since its fragment shader writes location %u; one that it skips "
                "may be any image, and stays as it is",
                pass->program->output_count, pass->program->output_count - 1);
  else if (pass->program && pass->program->output_count != raster->color_count)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has %u colour target%s, but its fragment shader has %u output%s", raster->color_count,
                raster->color_count == 1 ? "" : "s", pass->program->output_count,
                pass->program->output_count == 1 ? "" : "s");
}

/* Vulkan would write anything at all to a target that has no output. */
static void mask_gaps(graph_pass *pass) {
  for (uint32_t i = 0; pass->program && i < pass->raster->color_count; i++)
    if (pass->program->output_gaps >> i & 1)
      pass->raster->targets[i] = (weft_target_state){.unwritten = ALL_COLOR_CHANNELS};
}

static void check_render(weft_graph *graph, graph_pass *pass, use_list *uses) {
  mask_gaps(pass);
  raster_check_state(graph, pass);
  check_outputs(graph, pass);
  use_targets(graph, pass, uses);
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    pass_check_draw(graph, pass, uses, call);
}

static void refuse_channel(weft_graph *graph, graph_pass *pass, int channel) {
  (void)channel;
  pass_report(graph, pass, WEFT_CHANNEL, "draws, which only the \"render\" channel can do; remove `channel`");
}

static void mark_targets(const weft_graph *graph, const graph_pass *pass, bool *written) {
  for (uint32_t i = 0; i < pass->raster->color_count; i++)
    graph_mark_view(graph, pass->raster->colors[i], written);
  graph_mark_view(graph, pass->raster->depth, written);
}

static uint64_t hash_state(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  for (uint32_t i = 0; i <= raster->color_count; i++) {
    weft_view view = i < raster->color_count ? raster->colors[i] : raster->depth;
    if (view.resource.id)
      hash = HASH(hash, i, graph_viewed(graph, view)->format, graph_viewed(graph, view)->samples);
  }
  return raster_hash_state(HASH(hash, pass_view_count(pass)), raster);
}

static uint64_t hash_targets(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  for (uint32_t i = 0; i < pass->raster->color_count; i++)
    hash = graph_hash_view(hash, graph, pass->raster->colors[i]);
  hash = raster_hash_region(hash, pass->raster->viewport, pass->raster->scissor);
  return graph_hash_view(HASH(hash, pass->raster->covers), graph, pass->raster->depth);
}

const pass_operations RENDER_OPERATIONS = {
    .check = check_render,
    .refuse_channel = refuse_channel,
    .mark_targets = mark_targets,
    .hash_pipeline = hash_state,
    .hash_work = hash_targets,
};
