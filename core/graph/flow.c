/* The checks that span passes: reads have writers, waits have signallers, and something comes out. */
#include "graph/declare.h"
#include "graph/list.h"

void graph_mark_view(const weft_graph *graph, weft_view view, bool *written) {
  if (view.resource.id - 1 < graph->resources.count)
    written[view.resource.id - 1] = true;
}

void pass_mark_to(const weft_graph *graph, const graph_pass *pass, bool *written) {
  graph_mark_view(graph, pass->to, written);
}

/* What a broken pass would have written is unknown, so anything that it names counts as written. */
static void mark_named(const weft_graph *graph, const graph_pass *pass, bool *written) {
  const pass_operations *operations = pass_traits_of(pass)->operations;
  for (uint32_t i = 0; i < pass->bind_count; i++)
    graph_mark_view(graph, pass->binds[i].view, written);
  for (const graph_call *call = pass->calls; call && call < pass->calls + pass->call_count; call++)
    for (uint32_t i = 0; i < call->draw.bind_count; i++)
      graph_mark_view(graph, call->draw.binds[i].view, written);
  if (operations->mark_targets)
    operations->mark_targets(graph, pass, written);
}

static const graph_pass *find_writer(const weft_graph *graph, const graph_pass *after, uint32_t resource) {
  for (const graph_pass *pass = after + 1; pass < graph->passes.items + graph->passes.count; pass++)
    for (uint32_t i = 0; i < pass->use_count; i++)
      if (pass->uses[i].resource == resource && pass->uses[i].writes)
        return pass;
  return NULL;
}

static void report_early_read(weft_graph *graph, graph_pass *pass, uint32_t resource) {
  const char *name = graph->resources.items[resource].name;
  const graph_pass *writer =
      graph->problems.count < GRAPH_MAX_PROBLEMS ? find_writer(graph, pass, resource) : NULL;
  if (writer)
    pass_report(graph, pass, WEFT_READ_BEFORE_WRITE,
                "reads \"%s\" before \"%s\" (line %d) writes it; move it down, or did you mean %s.previous?",
                name, writer->desc.name, writer->desc.origin.line, name);
  else
    pass_report(graph, pass, WEFT_READ_BEFORE_WRITE,
                "reads \"%s\", which nothing has written; write it first, or give it `clear` or `data`",
                name);
}

static void check_reads(weft_graph *graph, graph_pass *pass, bool *written) {
  if (pass->broken)
    mark_named(graph, pass, written);
  for (const graph_use *use = pass->uses; use < pass->uses + pass->use_count; use++) {
    const graph_resource *resource = &graph->resources.items[use->resource];
    if (use->writes || use->previous || written[use->resource] || resource->keep || resource->baked ||
        resource->has_clear)
      continue;
    report_early_read(graph, pass, use->resource);
    written[use->resource] = true;
  }
  for (const graph_use *use = pass->uses; use < pass->uses + pass->use_count; use++)
    written[use->resource] |= use->writes;
}

static void check_waits(weft_graph *graph, graph_pass *pass) {
  for (const weft_wait *wait = pass->desc.waits; wait && wait < pass->desc.waits + pass->desc.wait_count;
       wait++) {
    const graph_event *event = &graph->events.items[wait->event.id - 1];
    const graph_pass *signaller =
        event->signallers.count ? &graph->passes.items[event->signallers.items[0]] : NULL;
    if (event->desc.external || wait->lag || (signaller && signaller < pass))
      continue;
    if (signaller)
      pass_report(
          graph, pass, WEFT_DEADLOCK,
          "waits for \"%s\" before \"%s\" (line %d) signals it; write the signaller first, or wait for "
          "the frame before with :lag(1)",
          event->desc.name, signaller->desc.name, signaller->desc.origin.line);
    else
      pass_report(graph, pass, WEFT_DEADLOCK,
                  "waits for \"%s\", which no pass signals; signal it, or declare it `external` for the host",
                  event->desc.name);
  }
}

void graph_check_flow(weft_graph *graph) {
  bool *written = ARENA_NEW(&graph->arena, bool, graph->resources.count);
  if (!written)
    return;
  bool has_effect = false;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    has_effect |= pass_has_effect(pass);
    for (uint32_t j = 0; pass->desc.once && j < pass->use_count; j++)
      graph->resources.items[pass->uses[j].resource].baked |= pass->uses[j].writes;
  }
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    check_reads(graph, &graph->passes.items[i], written);
    check_waits(graph, &graph->passes.items[i]);
  }
  graph_keep_constants(graph, written);
  if (!has_effect)
    graph_report(graph, WEFT_NO_OUTPUT, graph->origin,
                 "nothing comes out of the graph; add an output, a readback or a pass with `always`");
}
