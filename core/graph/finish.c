/* Ending a declaration: compile, turn each pass into its uses, and check the whole. */
#include "graph/declare.h"

#include <string.h>

bool pass_resolve_view(weft_graph *graph, graph_pass *pass, weft_view *view) {
  if (view->resource.id - 1 >= graph->resources.count) {
    /* A zero handle after another problem is most likely that of a refused resource. */
    if (view->resource.id || !graph->problems.count)
      pass_report(graph, pass, WEFT_BAD_VALUE, "needs a resource of this graph");
    pass->broken = true;
    return false;
  }
  const graph_resource *resource = graph_viewed(graph, *view);
  int last_mip = view->mip + MAX(view->mips, 1) - 1, last_layer = view->layer + MAX(view->layers, 1) - 1;
  if (last_mip >= resource->mips || last_layer >= resource->layers) {
    bool mips = last_mip >= resource->mips;
    pass_report(graph, pass, WEFT_BAD_VALUE, "uses %s %d of \"%s\", whose last is %d", mips ? "mip" : "layer",
                mips ? last_mip : last_layer, resource->name, (mips ? resource->mips : resource->layers) - 1);
    return false;
  }
  view->mips = view->mips ? view->mips : (uint16_t)(resource->mips - view->mip);
  view->layers = view->layers ? view->layers : (uint16_t)(resource->layers - view->layer);
  return true;
}

static bool same_use(const graph_use *a, const graph_use *b) {
  return a->resource == b->resource && a->kind == b->kind && a->previous == b->previous &&
         a->reads == b->reads && a->writes == b->writes && !memcmp(&a->parts, &b->parts, sizeof a->parts);
}

void pass_add_use(weft_graph *graph, graph_pass *pass, use_list *uses, weft_view view, graph_use use) {
  use.resource = view.resource.id - 1;
  use.parts = (part_range){view.mip, view.mips, view.layer, view.layers};
  use.previous = view.previous;
  if (use.previous && use.writes) {
    pass_report(graph, pass, WEFT_BAD_VALUE, "writes %s.previous, which can only be read%s",
                graph_viewed(graph, view)->name,
                use.kind == USE_STORAGE ? "; declare it readonly in the shader" : "");
    return;
  }
  for (uint32_t i = 0; i < uses->count; i++)
    if (same_use(&uses->items[i], &use)) {
      uses->items[i].stages |= use.stages;
      uses->items[i].covers |= use.covers;
      return;
    }
  graph_use *added = LIST_ADD(&graph->arena, *uses);
  if (added)
    *added = use;
}

static void find_program(weft_graph *graph, graph_pass *pass) {
  const graph_shader *shader =
      pass->shader < graph->shaders.count ? &graph->shaders.items[pass->shader] : NULL;
  bool compute = pass->type == PASS_COMPUTE;
  if (shader ? (shader->pipeline == PIPELINE_COMPUTE) != compute : !graph->problems.count)
    pass_report(graph, pass, WEFT_BAD_VALUE, "needs a %s shader of this graph",
                compute ? "compute" : "vertex");
  else if (shader)
    pass->program = shader->program;
  pass->broken |= !pass->program;
}

/* Two storage uses may meet, since the order of a shader's own accesses is the shader's affair. */
static void check_feedback(weft_graph *graph, graph_pass *pass) {
  for (const graph_use *write = pass->uses; write < pass->uses + pass->use_count; write++)
    for (const graph_use *other = pass->uses; write->writes && other < pass->uses + pass->use_count;
         other++) {
      if (other == write || other->resource != write->resource || other->previous ||
          (other->kind == USE_STORAGE && write->kind == USE_STORAGE) ||
          !parts_overlap(other->parts, write->parts))
        continue;
      const char *name = graph->resources.items[write->resource].name;
      pass_report(graph, pass, WEFT_FEEDBACK,
                  "%s \"%s\" while it writes it; write to another resource or part, or read %s.previous",
                  other->kind == USE_SAMPLED ? "samples" : "reads", name, name);
      return;
    }
}

static void check_channel(weft_graph *graph, graph_pass *pass) {
  int channel = (int)pass->desc.channel - 1;
  if (channel < 0 || channel >= CHANNEL_COUNT || pass->fits & 1 << channel)
    return;
  if (pass->type == PASS_RENDER)
    pass_report(graph, pass, WEFT_CHANNEL,
                "draws, which only the \"render\" channel can do; remove `channel`");
  else if (pass->type == PASS_COMPUTE)
    pass_report(graph, pass, WEFT_CHANNEL,
                "runs a shader, which the \"%s\" channel cannot; use \"compute\" or \"render\"",
                channel_name(channel));
}

static void finish_pass(weft_graph *graph, graph_pass *pass, use_list *uses) {
  uses->count = 0;
  if (pass->type == PASS_COMPUTE || pass->type == PASS_RENDER) {
    find_program(graph, pass);
    if (pass->program)
      pass_bind(graph, pass, uses);
    (pass->type == PASS_COMPUTE ? pass_check_compute : pass_check_render)(graph, pass, uses);
  } else {
    pass_check_transfer(graph, pass, uses);
  }
  pass->uses = arena_copy(&graph->arena, uses->items, uses->count, sizeof *uses->items);
  if (!pass->uses)
    return;
  pass->use_count = uses->count;
  check_feedback(graph, pass);
  check_channel(graph, pass);
}

weft_status weft_graph_finish(weft_graph *graph, weft_error *error) {
  if (!graph->finished && !graph->arena.failed) {
    graph_compile_shaders(graph);
    use_list uses = {0};
    for (uint32_t i = 0; i < graph->passes.count && !graph->arena.failed; i++)
      finish_pass(graph, &graph->passes.items[i], &uses);
    /* Past the limit, passes were dropped: what they would have written proves nothing. */
    if (!graph->arena.failed && (graph->passes.count < GRAPH_MAX_PASSES || !graph->problems.count))
      graph_check_flow(graph);
  }
  graph->finished = true;
  if (graph->arena.failed)
    return fail_memory(error);
  return graph->problems.count ? error_copy(error, graph->problems.items[0]) : WEFT_OK;
}
