/* Checking compute and render passes, apart from their binds. */
#include "graph/declare.h"

#include <string.h>

static void use_indirect(weft_graph *graph, graph_pass *pass, use_list *uses, weft_draw *draw,
                         uint64_t bytes) {
  if (!pass_resolve_view(graph, pass, &draw->indirect))
    return;
  const graph_resource *buffer = graph_viewed(graph, draw->indirect);
  if (!buffer->is_buffer)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "takes `indirect` from the image \"%s\"; it needs a buffer",
                buffer->name);
  else if (draw->offset % 4 || draw->offset > buffer->bytes || bytes > buffer->bytes - draw->offset)
    pass_report(
        graph, pass, WEFT_BAD_VALUE,
        "reads %llu bytes of `indirect` at offset %llu of \"%s\"; they must lie within its %llu, at a "
        "multiple of 4",
        (unsigned long long)bytes, (unsigned long long)draw->offset, buffer->name,
        (unsigned long long)buffer->bytes);
  else
    pass_add_use(graph, pass, uses, draw->indirect, (graph_use){.kind = USE_INDIRECT, .reads = true});
}

static uint32_t declared_rank(const weft_shader_desc *shader, const char *name) {
  uint32_t rank = 0;
  while (rank < shader->declaration_count && strcmp(shader->declarations[rank].name, name) != 0)
    rank++;
  return rank;
}

static const weft_bind *first_written_image(const weft_graph *graph, const graph_pass *pass) {
  const weft_bind *first = NULL;
  uint32_t first_rank = UINT32_MAX;
  for (uint32_t i = 0; i < pass->program->slot_count; i++) {
    const program_slot *slot = &pass->program->slots[i];
    if (slot->kind != SLOT_IMAGE || !slot->writes || !pass->calls->bound[i])
      continue;
    uint32_t rank = declared_rank(&graph->shaders.items[pass->shader].desc, slot->name);
    if (rank < first_rank) {
      first = pass->calls->bound[i];
      first_rank = rank;
    }
  }
  return first;
}

static void take_size(const weft_graph *graph, graph_pass *pass, weft_view view) {
  weft_plane plane = graph_view_plane(graph, view);
  pass->size[0] = plane.width;
  pass->size[1] = plane.height;
  pass->size[2] = plane.layers;
}

void pass_check_compute(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass->fits = 1 << CHANNEL_RENDER | 1 << CHANNEL_COMPUTE;
  weft_draw *dispatch = &pass->calls->draw;
  if (dispatch->indirect.resource.id) {
    use_indirect(graph, pass, uses, dispatch, 3 * sizeof(uint32_t));
    if (pass->size[0] || (pass->program && pass->program->free_shape))
      pass_report(graph, pass, WEFT_BAD_VALUE,
                  "is indirect, so it takes no `threads`, and its shader must declare a local_size");
  } else if (!pass->size[0] && !pass->broken && !graph->arena.failed) {
    const weft_bind *image = first_written_image(graph, pass);
    if (image)
      take_size(graph, pass, image->view);
    else
      pass_report(graph, pass, WEFT_BAD_VALUE, "writes no image to take its size from; give it `threads`");
  }
  for (int i = 0; i < 3; i++)
    pass->size[i] = MAX(pass->size[i], 1);
}

/* `first` is the pass's first good target, which the others must match. */
static bool check_target(weft_graph *graph, graph_pass *pass, weft_view *view, bool depth,
                         const weft_view **first) {
  if (!pass_resolve_view(graph, pass, view))
    return false;
  view->mips = 1;
  const graph_resource *image = graph_viewed(graph, *view);
  weft_plane plane = graph_view_plane(graph, *view);
  if (image->is_buffer || resource_is_depth(image) != depth)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "has \"%s\" as its %s target, which needs a %s", image->name,
                depth ? "depth" : "colour", depth ? "depth image, such as d32f" : "colour image");
  else if (image->volume)
    pass_report(graph, pass, WEFT_UNSUPPORTED, "draws into the 3D image \"%s\"; write it from a compute pass",
                image->name);
  else if (view->layers > 1)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "draws into \"%s\", which has several layers; pick one with :layer(n)", image->name);
  else if (*first && (plane.width != pass->size[0] || plane.height != pass->size[1] ||
                      image->samples != graph_viewed(graph, **first)->samples))
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has targets that differ in size or samples: \"%s\" is %ux%u and \"%s\" %ux%u",
                graph_viewed(graph, **first)->name, pass->size[0], pass->size[1], image->name, plane.width,
                plane.height);
  else {
    *first = *first ? *first : view;
    take_size(graph, pass, *view);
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
  if (pass->program && index < pass->program->output_count && pass->program->outputs[index] != scalar)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "draws into the %s image \"%s\", so that output must be a %s", format, image->name,
                types[scalar]);
  if (raster->blend != WEFT_BLEND_NONE && scalar != SCALAR_FLOAT)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "blends into the %s image \"%s\", but integers do not blend",
                format, image->name);
  for (uint32_t i = 0; i < index; i++)
    if (raster->colors[i].resource.id == raster->colors[index].resource.id &&
        raster->colors[i].mip == raster->colors[index].mip &&
        raster->colors[i].layer == raster->colors[index].layer)
      pass_report(graph, pass, WEFT_FEEDBACK, "has \"%s\" as two of its targets; list it once", image->name);
}

static void use_targets(weft_graph *graph, graph_pass *pass, use_list *uses) {
  graph_raster *raster = pass->raster;
  const weft_view *first = NULL;
  for (uint32_t i = 0; i < raster->color_count; i++) {
    if (!check_target(graph, pass, &raster->colors[i], false, &first))
      continue;
    check_color(graph, pass, i);
    bool blends = raster->blend != WEFT_BLEND_NONE;
    pass_add_use(
        graph, pass, uses, raster->colors[i],
        (graph_use){.kind = USE_COLOR, .reads = blends, .writes = true, .covers = raster->covers && !blends});
  }
  if (raster->depth.resource.id && check_target(graph, pass, &raster->depth, true, &first))
    pass_add_use(graph, pass, uses, raster->depth,
                 (graph_use){.kind = USE_DEPTH, .reads = true, .writes = raster_writes_depth_target(raster)});
  if (raster->stencil.enabled && !pass->broken &&
      !(raster->depth.resource.id && resource_has_stencil(graph_viewed(graph, raster->depth))))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has `stencil`, which needs a depth target of the format d32fs8");
}

static void check_state(weft_graph *graph, graph_pass *pass) {
  const graph_raster *raster = pass->raster;
  if ((unsigned)raster->topology > WEFT_TOPOLOGY_POINTS || (unsigned)raster->cull > WEFT_CULL_FRONT ||
      (unsigned)raster->blend > WEFT_BLEND_MAX || (unsigned)raster->depth_test > WEFT_COMPARE_NEVER ||
      (unsigned)raster->stencil.test > WEFT_COMPARE_NEVER ||
      MAX(MAX((unsigned)raster->stencil.pass, (unsigned)raster->stencil.fail),
          (unsigned)raster->stencil.depth_fail) > WEFT_STENCIL_INVERT)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has an unknown topology, cull, blend, depth test or stencil setting");
  if (!raster->color_count && !raster->depth.resource.id && !(pass->broken && graph->problems.count))
    pass_report(graph, pass, WEFT_BAD_VALUE, "has nothing to draw into; give it `color` or `depth`");
  else if (pass->program && pass->program->output_count != raster->color_count)
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "has %u colour target%s, but its fragment shader has %u output%s", raster->color_count,
                raster->color_count == 1 ? "" : "s", pass->program->output_count,
                pass->program->output_count == 1 ? "" : "s");
}

static void use_indices(weft_graph *graph, graph_pass *pass, use_list *uses, weft_draw *draw) {
  if (!pass_resolve_view(graph, pass, &draw->indices))
    return;
  const graph_resource *buffer = graph_viewed(graph, draw->indices);
  if (!buffer->is_buffer || draw->indirect.resource.id ||
      (uint64_t)draw->first + draw->vertices > buffer->bytes / 4)
    pass_report(
        graph, pass, WEFT_BAD_VALUE,
        "takes %u indices from \"%s\", starting at %u; it must be a buffer that holds them, in a direct draw",
        draw->vertices, buffer->name, draw->first);
  else
    pass_add_use(graph, pass, uses, draw->indices,
                 (graph_use){.kind = USE_ATTRIBUTE, .stages = 1 << STAGE_VERTEX, .reads = true});
}

void pass_check_render(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass->fits = 1 << CHANNEL_RENDER;
  check_state(graph, pass);
  use_targets(graph, pass, uses);
  for (graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++) {
    if (call->draw.indirect.resource.id)
      use_indirect(graph, pass, uses, &call->draw, (uint64_t)call->draw.count * 4 * sizeof(uint32_t));
    if (call->draw.indices.resource.id)
      use_indices(graph, pass, uses, &call->draw);
  }
}
