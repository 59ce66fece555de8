/* A graph's life, its names, its variables and its events. */
#include "graph/declare.h"

#include <stdlib.h>

const char *channel_name(int channel) {
#define NAME(id, name) name,
  static const char *const names[] = {WEFT_CHANNELS(NAME)};
  return names[channel];
}

weft_status weft_graph_create(const weft_graph_desc *desc, weft_graph **graph, weft_error *error) {
  *graph = calloc(1, sizeof **graph);
  if (!*graph)
    return fail_memory(error);
  atomic_init(&(*graph)->references, 1);
  if (desc) {
    (*graph)->compiler = compiler_retain(desc->compiler);
    (*graph)->trace = desc->trace;
    (*graph)->origin = graph_copy_origin(*graph, desc->origin);
  }
  return WEFT_OK;
}

weft_graph *weft_graph_retain(weft_graph *graph) {
  atomic_fetch_add(&graph->references, 1);
  return graph;
}

void weft_graph_destroy(weft_graph *graph) {
  if (!graph || atomic_fetch_sub(&graph->references, 1) > 1)
    return;
  graph_release_shaders(graph);
  weft_compiler_destroy(graph->compiler);
  weft_graph_destroy(graph->share.whole);
  arena_free(&graph->arena);
  free(graph);
}

const char *graph_claim_name(weft_graph *graph, name_map *names, const char *name, uint32_t id,
                             weft_origin origin, uint32_t *taken) {
  if (graph->finished || !name || !*name) {
    graph_report(graph, WEFT_BAD_VALUE, origin, "%s",
                 graph->finished ? "the graph is finished, and takes no more declarations"
                                 : "every pass, resource and event needs a name");
    return NULL;
  }
  const char *copy = arena_text(&graph->arena, name);
  uint32_t holder = copy ? names_add(names, &graph->arena, copy, id) : 0;
  *taken = holder == id ? 0 : holder;
  return graph->arena.failed ? NULL : copy;
}

weft_variable weft_graph_variable(weft_graph *graph) {
  return (weft_variable){graph->finished ? 0 : ++graph->variable_count};
}

weft_event weft_graph_event(weft_graph *graph, const weft_event_desc *desc) {
  uint32_t taken;
  const char *name =
      graph_claim_name(graph, &graph->event_names, desc->name, graph->events.count + 1, desc->origin, &taken);
  graph_event *event = name ? LIST_ADD(&graph->arena, graph->events) : NULL;
  if (!event)
    return (weft_event){0};
  event->desc =
      (weft_event_desc){name, desc->external || desc->shared, graph_copy_origin(graph, desc->origin),
                        arena_text(&graph->arena, desc->shared)};
  if (taken)
    graph_report(graph, WEFT_DUPLICATE_NAME, desc->origin,
                 "an event called \"%s\" was declared at line %d; give this one another name", name,
                 graph->events.items[taken - 1].desc.origin.line);
  return (weft_event){graph->events.count};
}
