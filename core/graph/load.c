/* Uploads of what load queues read: a range of a file, or whatever the host has had loaded for a resource. */
#include "base/hash.h"
#include "graph/declare.h"

weft_pass weft_graph_load(weft_graph *graph, const weft_load_desc *desc) {
  graph_pass *pass = graph_add_pass(graph, &desc->pass, desc->file ? PASS_LOAD_RANGE : PASS_LANDING);
  if (!pass)
    return (weft_pass){0};
  pass->to = desc->to;
  if ((uint32_t)desc->priority > WEFT_PRIORITY_LOW)
    pass_report(graph, pass, WEFT_BAD_VALUE, "asks for an unknown priority");
  if (desc->file) {
    pass->file = arena_text(&graph->arena, desc->file);
    graph_range range = {.entry = arena_text(&graph->arena, desc->entry),
                         .offset = desc->offset,
                         .stride = desc->stride,
                         .priority = desc->priority};
    pass->range = arena_copy(&graph->arena, &range, 1, sizeof range);
  } else {
    pass_accumulate(graph, pass);
  }
  return graph_pass_handle(graph, pass);
}

static uint64_t hash_range(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  const graph_range *range = pass->range;
  hash = hash_text(hash_text(hash, pass->file), range->entry);
  return pass_hash_views(HASH(hash, range->offset, range->stride, range->priority), graph, pass);
}

const pass_operations LOAD_RANGE_OPERATIONS = {
    .check = pass_check_whole_upload,
    .mark_targets = pass_mark_to,
    .hash_work = hash_range,
};

/* What lands in an image may be a region of any size, which a transfer queue may be unable to copy. */
static void check_landing(weft_graph *graph, graph_pass *pass, use_list *uses) {
  if (pass_check_upload(graph, pass, uses, false) && resource_has_texels(graph_viewed(graph, pass->to)))
    pass->fits &= SHADER_CHANNELS;
}

const pass_operations LANDING_OPERATIONS = {
    .check = check_landing,
    .mark_targets = pass_mark_to,
    .hash_work = pass_hash_views,
};
