/* What declaring a pass takes, whatever its kind. A descriptor is copied into the graph, and checked when the
 * graph is finished. */
#include "graph/declare.h"
#include "graph/optional.h"

static void copy_events(weft_graph *graph, graph_pass *pass, const weft_pass_desc *desc) {
  pass->desc.waits = arena_copy(&graph->arena, desc->waits, desc->wait_count, sizeof *desc->waits);
  pass->desc.signals = arena_copy(&graph->arena, desc->signals, desc->signal_count, sizeof *desc->signals);
  bool known = true;
  for (uint32_t i = 0; i < desc->wait_count; i++)
    known &= desc->waits[i].event.id - 1 < graph->events.count;
  for (uint32_t i = 0; i < desc->signal_count; i++)
    known &= desc->signals[i].id - 1 < graph->events.count;
  if (!known) {
    pass_report(graph, pass, WEFT_BAD_VALUE, "names an event that is not of this graph");
    pass->desc.wait_count = pass->desc.signal_count = 0;
  }
  for (uint32_t i = 0; i < pass->desc.signal_count; i++) {
    uint32_t *signaller = LIST_ADD(&graph->arena, graph->events.items[desc->signals[i].id - 1].signallers);
    if (signaller)
      *signaller = graph->passes.count - 1;
  }
}

graph_pass *graph_add_pass(weft_graph *graph, const weft_pass_desc *desc, pass_kind kind) {
  if (graph->passes.count == GRAPH_MAX_PASSES) {
    graph_report(graph, WEFT_LIMIT, graph->origin, "the graph has more than %d passes, which is the limit",
                 GRAPH_MAX_PASSES);
    return NULL;
  }
  uint32_t taken;
  const char *name =
      graph_claim_name(graph, &graph->pass_names, desc->name, graph->passes.count + 1, desc->origin, &taken);
  graph_pass *pass = name ? LIST_ADD(&graph->arena, graph->passes) : NULL;
  if (!pass)
    return NULL;
  pass->kind = kind;
  pass->desc = *desc;
  pass->desc.name = name;
  pass->desc.kind = desc->kind ? arena_text(&graph->arena, desc->kind) : PASS_TRAITS[kind].label;
  pass->desc.origin = graph_copy_origin(graph, desc->origin);
  if (taken)
    graph_report(graph, WEFT_DUPLICATE_NAME, desc->origin,
                 "a pass called \"%s\" was declared at line %d; rename this one, or put it in a group", name,
                 graph->passes.items[taken - 1].desc.origin.line);
  if ((uint32_t)desc->channel > CHANNEL_COUNT)
    pass_report(graph, pass, WEFT_BAD_VALUE, "asks for an unknown channel");
  if (desc->wait_count || desc->signal_count)
    copy_events(graph, pass, desc);
  return pass;
}

static weft_bind *copy_binds(weft_graph *graph, graph_pass *pass, const weft_bind *binds, uint32_t count) {
  weft_bind *copies = arena_copy(&graph->arena, binds, count, sizeof *binds);
  for (uint32_t i = 0; copies && i < count; i++) {
    const char *name = binds[i].name ? binds[i].name : "";
    size_t length = strlen(name);
    pass->has_optional |= length && name[length - 1] == OPTIONAL_MARK;
    copies[i].name = arena_copy(&graph->arena, name, length + 1, 1);
    if (binds[i].numbers)
      copies[i].numbers = arena_copy(&graph->arena, binds[i].numbers, binds[i].count, sizeof(double));
  }
  return copies;
}

void pass_copy_calls(weft_graph *graph, graph_pass *pass, weft_shader shader, const weft_bind *binds,
                     uint32_t bind_count, const weft_draw *draws, uint32_t draw_count) {
  pass->shader = shader.id - 1;
  pass->binds = copy_binds(graph, pass, binds, bind_count);
  pass->bind_count = bind_count;
  pass->calls = ARENA_NEW(&graph->arena, graph_call, draw_count);
  pass->call_count = draw_count;
  for (uint32_t i = 0; pass->calls && i < draw_count; i++) {
    weft_draw *draw = &pass->calls[i].draw;
    *draw = draws[i];
    draw->instances = MAX(draw->instances, 1);
    draw->groups[1] = MAX(draw->groups[1], 1);
    draw->groups[2] = MAX(draw->groups[2], 1);
    if (draw->viewport)
      draw->viewport = arena_copy(&graph->arena, draw->viewport, 1, sizeof *draw->viewport);
    if (draw->scissor)
      draw->scissor = arena_copy(&graph->arena, draw->scissor, 1, sizeof *draw->scissor);
    if (draw->variables)
      draw->variables = arena_copy(&graph->arena, draw->variables, 1, sizeof *draw->variables);
    if (draw->bind_count)
      draw->binds = copy_binds(graph, pass, draw->binds, draw->bind_count);
  }
}

weft_pass graph_pass_handle(const weft_graph *graph, const graph_pass *pass) {
  return (weft_pass){pass ? graph->passes.count : 0};
}

void pass_take_size(const weft_graph *graph, graph_pass *pass, weft_view view) {
  weft_plane plane = graph_view_plane(graph, view);
  pass->size[0] = plane.width;
  pass->size[1] = plane.height;
  pass->size[2] = plane.layers;
}

uint32_t pass_constant(const graph_pass *pass, uint32_t id) {
  for (uint32_t i = 0; i < pass->constants.count; i++)
    if (pass->constants.items[i].id == id)
      return pass->constants.items[i].bits;
  return 0;
}

void pass_set_constant(weft_graph *graph, graph_pass *pass, uint32_t id, uint32_t bits) {
  graph_constant *added = LIST_ADD(&graph->arena, pass->constants);
  if (added)
    *added = (graph_constant){.id = id, .bits = bits};
}
