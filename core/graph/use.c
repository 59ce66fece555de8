/* Turning the views that a pass names into its uses. */
#include "graph/declare.h"

#include <string.h>

const use_traits USE_TRAITS[USE_KIND_COUNT] = {
    [USE_SAMPLED] = {.verb = "samples", .sees_all_mips = true},
    [USE_STORAGE] = {.verb = "reads", .shader_writes = true},
    [USE_UNIFORM] = {.verb = "reads"},
    [USE_ATTRIBUTE] = {.verb = "reads"},
    [USE_INDIRECT] = {.verb = "reads"},
    [USE_COLOR] = {.verb = "reads", .attachment = true},
    [USE_DEPTH] = {.verb = "reads", .attachment = true},
    [USE_COPY] = {.verb = "reads"},
    [USE_SCALE] = {.verb = "reads"},
    [USE_RESOLVE] = {.verb = "reads"},
    [USE_CLEAR] = {.verb = "reads"},
};

bool pass_resolve_view(weft_graph *graph, graph_pass *pass, weft_view *view) {
  if (view->resource.id - 1 >= graph->resources.count) {
    /* A zero handle after another problem is most likely that of a refused resource. */
    if (view->resource.id || !graph->problems.count)
      pass_report(graph, pass, WEFT_BAD_VALUE, "needs a resource of this graph");
    pass->broken = true;
    return false;
  }
  const graph_resource *resource = graph_viewed(graph, *view);
  int last_mip = view->mip + MAX(view->mips, 1) - 1;
  int last_layer = view->layer + MAX(view->layers, 1) - 1;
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

/* What a resource remembers may be of another list, but then no use of it stands there in this one. */
uint32_t uses_latest(const weft_graph *graph, const use_list *uses, uint32_t resource) {
  uint32_t latest = graph->resources.items[resource].latest_use;
  return latest - 1 < uses->count && uses->items[latest - 1].resource == resource ? latest : 0;
}

static void add_or_merge(weft_graph *graph, use_list *uses, graph_use use) {
  uint32_t latest = uses_latest(graph, uses, use.resource);
  for (uint32_t at = latest; at; at = uses->earlier.items[at - 1])
    if (same_use(&uses->items[at - 1], &use)) {
      uses->items[at - 1].stages |= use.stages;
      uses->items[at - 1].covers |= use.covers;
      return;
    }
  uses->earlier.count = uses->count;
  if (!LIST_EXTEND(&graph->arena, uses->earlier) || !LIST_EXTEND(&graph->arena, *uses))
    return;
  uses->items[uses->count - 1] = use;
  uses->earlier.items[uses->count - 1] = latest;
  graph->resources.items[use.resource].latest_use = uses->count;
}

/* Blocks are sampled, scaled into another format, or copied as they are. */
static bool check_blocks(weft_graph *graph, graph_pass *pass, const graph_resource *image, graph_use use) {
  pass_need(pass, FEATURE_COMPRESSION_BC);
  if (use.kind == USE_COPY || !use.writes)
    return true;
  pass_report(
      graph, pass, WEFT_TYPE_MISMATCH,
      "writes \"%s\", but %s is compressed, and takes only blocks that are copied into it; write an image "
      "of a format such as rgba16f",
      image->name, weft_format_describe(image->format)->name);
  return false;
}

void pass_add_use(weft_graph *graph, graph_pass *pass, use_list *uses, weft_view view, graph_use use) {
  use.resource = view.resource.id - 1;
  use.parts = parts_of(view);
  use.previous = view.previous;
  const graph_resource *resource = graph_viewed(graph, view);
  if (!resource_allows(resource, use.kind)) {
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "uses \"%s\" in a way that no %s allows", resource->name,
                resource_traits_of(resource)->noun);
    return;
  }
  if (resource_is_compressed(resource) && !check_blocks(graph, pass, resource, use))
    return;
  if (use.previous && use.writes) {
    pass_report(graph, pass, WEFT_BAD_VALUE, "writes %s.previous, which can only be read%s", resource->name,
                use_traits_of(&use)->shader_writes ? "; declare it readonly in the shader" : "");
    return;
  }
  add_or_merge(graph, uses, use);
}

void pass_use_indirect(weft_graph *graph, graph_pass *pass, use_list *uses, const char *key, weft_view *view,
                       uint64_t offset, uint64_t bytes) {
  if (!pass_resolve_view(graph, pass, view))
    return;
  const graph_resource *buffer = graph_viewed(graph, *view);
  if (!resource_allows(buffer, USE_INDIRECT))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH, "takes `%s` from the %s \"%s\"; it needs a buffer", key,
                resource_traits_of(buffer)->noun, buffer->name);
  else if (offset % 4 || offset > buffer->bytes || bytes > buffer->bytes - offset)
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "reads %llu bytes of `%s` at offset %llu of \"%s\"; they must lie within its %llu, at a "
                "multiple of 4",
                (unsigned long long)bytes, key, (unsigned long long)offset, buffer->name,
                (unsigned long long)buffer->bytes);
  else
    pass_add_use(graph, pass, uses, *view, (graph_use){.kind = USE_INDIRECT, .reads = true});
}
