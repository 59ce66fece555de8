/* Ending a declaration: compile, turn each pass into its uses, check the whole, and fuse. */
#include "graph/declare.h"

static void find_program(weft_graph *graph, graph_pass *pass) {
  pipeline_kind pipeline = pass_traits_of(pass)->pipeline;
  const graph_shader *shader =
      pass->shader < graph->shaders.count ? &graph->shaders.items[pass->shader] : NULL;
  /* A missing shader after another problem is most likely a refused one. */
  if (shader ? shader->pipeline != pipeline : !graph->problems.count)
    pass_report(graph, pass, WEFT_BAD_VALUE, "needs a %s shader of this graph",
                STAGE_TRAITS[__builtin_ctz(pipeline_stages(pipeline))].name);
  else if (shader)
    pass->program = shader->program;
  pass->broken |= !pass->program;
}

static bool feeds_back(const graph_use *write, const graph_use *other) {
  return other != write && !other->previous &&
         !(use_traits_of(write)->shader_writes && use_traits_of(other)->shader_writes) &&
         parts_overlap(other->parts, write->parts);
}

/* The first use that a write would feed, or NULL. */
static const graph_use *find_fed(const weft_graph *graph, const use_list *uses, const graph_use *write) {
  const graph_use *fed = NULL;
  for (uint32_t at = uses_latest(graph, uses, write->resource); at; at = uses->earlier.items[at - 1])
    if (feeds_back(write, &uses->items[at - 1]))
      fed = &uses->items[at - 1];
  return fed;
}

static void check_feedback(weft_graph *graph, graph_pass *pass, const use_list *uses) {
  for (uint32_t i = 0; i < uses->count; i++) {
    const graph_use *fed = uses->items[i].writes ? find_fed(graph, uses, &uses->items[i]) : NULL;
    if (!fed)
      continue;
    const char *name = graph->resources.items[fed->resource].name;
    pass_report(graph, pass, WEFT_FEEDBACK,
                "%s \"%s\" while it writes it; write to another resource or part, or read %s.previous",
                use_traits_of(fed)->verb, name, name);
    return;
  }
}

static void check_channel(weft_graph *graph, graph_pass *pass) {
  const pass_operations *operations = pass_traits_of(pass)->operations;
  int channel = (int)pass->desc.channel - 1;
  bool known = channel >= 0 && channel < CHANNEL_COUNT;
  if (known && !(pass->fits & 1 << channel) && operations->refuse_channel)
    operations->refuse_channel(graph, pass, channel);
}

static void finish_pass(weft_graph *graph, graph_pass *pass, use_list *uses) {
  uses->count = 0;
  pass->fits = 1 << CHANNEL_RENDER;
  if (pass_has_shader(pass))
    find_program(graph, pass);
  if (pass->program)
    pass_bind(graph, pass, uses);
  pass_traits_of(pass)->operations->check(graph, pass, uses);
  pass->uses = arena_copy(&graph->arena, uses->items, uses->count, sizeof *uses->items);
  if (!pass->uses)
    return;
  pass->use_count = uses->count;
  check_feedback(graph, pass, uses);
  check_channel(graph, pass);
}

static bool is_sound(const weft_graph *graph) {
  return !graph->arena.failed && !graph->problems.count;
}

/* The first half of finishing: everything but making the shaders of the chains. */
static void check_graph(weft_graph *graph) {
  if (!graph->finished && !graph->arena.failed) {
    graph_compile_shaders(graph);
    use_list uses = {0};
    for (uint32_t i = 0; i < graph->passes.count && !graph->arena.failed; i++)
      finish_pass(graph, &graph->passes.items[i], &uses);
    /* Past the limit, passes were dropped: what they would have written proves nothing. */
    if (!graph->arena.failed && (graph->passes.count < GRAPH_MAX_PASSES || !graph->problems.count))
      graph_check_flow(graph);
    const handovers *handed = is_sound(graph) ? graph_settle_filters(graph) : NULL;
    if (handed)
      graph_find_chains(graph, handed);
  }
  graph->finished = true;
}

bool graph_is_compiled(weft_graph *graph) {
  if (!graph->finished && !graph_shaders_are_cached(graph))
    return false;
  check_graph(graph);
  return graph_chains_are_cached(graph);
}

weft_status weft_graph_finish(weft_graph *graph, weft_error *error) {
  check_graph(graph);
  graph_fuse_chains(graph);
  if (graph->arena.failed)
    return fail_memory(error);
  return graph->problems.count ? error_copy(error, graph->problems.items[0]) : WEFT_OK;
}
