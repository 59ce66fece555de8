/* What declaring a resource takes, whatever its kind. */
#include "graph/declare.h"

const resource_traits *const RESOURCE_TRAITS[RESOURCE_KIND_COUNT] = {
    [RESOURCE_IMAGE] = &IMAGE_TRAITS,
    [RESOURCE_BUFFER] = &BUFFER_TRAITS,
};

weft_resource graph_add_resource(weft_graph *graph, graph_resource resource) {
  uint32_t taken;
  resource.name = graph_claim_name(graph, &graph->resource_names, resource.name, graph->resources.count + 1,
                                   resource.origin, &taken);
  graph_resource *added = resource.name ? LIST_ADD(&graph->arena, graph->resources) : NULL;
  if (!added)
    return (weft_resource){0};
  resource.origin = graph_copy_origin(graph, resource.origin);
  if (resource.data) {
    resource.data = arena_copy(&graph->arena, resource.data, resource.data_bytes, 1);
    resource.keep = true;
  }
  *added = resource;
  if (taken)
    graph_report(graph, WEFT_DUPLICATE_NAME, resource.origin,
                 "a resource called \"%s\" was declared at line %d; rename this one, or put it in a group",
                 resource.name, graph->resources.items[taken - 1].origin.line);
  return (weft_resource){graph->resources.count};
}

weft_resource graph_refuse_resource(weft_graph *graph, resource_kind kind, const char *name,
                                    weft_origin origin, const weft_error *why) {
  graph_report(graph, why->code, origin, "%s \"%s\" %s", RESOURCE_TRAITS[kind]->noun, name ? name : "",
               why->message);
  return (weft_resource){0};
}

void graph_keep(weft_graph *graph, weft_view view) {
  if (view.resource.id - 1 < graph->resources.count)
    graph->resources.items[view.resource.id - 1].keep = true;
}

weft_plane graph_view_plane(const weft_graph *graph, weft_view view) {
  const graph_resource *resource = graph_viewed(graph, view);
  return resource_traits_of(resource)->plane(resource, view);
}

uint64_t graph_view_bytes(const weft_graph *graph, weft_view view, uint32_t mips) {
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < mips; i++, view.mip++)
    bytes += round_up(graph_view_plane(graph, view).bytes, i + 1 < view.mips ? 4 : 1);
  return bytes;
}
