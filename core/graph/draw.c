/* Checking one draw of a render pass, and finding the buffers that it reads. */
#include "graph/draw.h"

#include "graph/declare.h"

/* What is wrong with the fields that a draw has together, as the end of a sentence; NULL if nothing. */
static const char *find_mismatch(const graph_pass *pass, const weft_draw *draw) {
  static const weft_draw_variables none;
  const weft_draw_variables *variables = draw->variables ? draw->variables : &none;
  bool has_base = draw->base_vertex || variables->base_vertex.id;
  bool has_groups = draw->groups[0] || variables->groups.id;
  bool has_vertices = draw->vertices || draw->instances > 1 || draw->first || draw->first_instance ||
                      variables->vertices.id || variables->instances.id || variables->first.id ||
                      variables->first_instance.id;
  if (pass_counts_groups(pass) && (has_vertices || draw->indices.resource.id))
    return "vertices, instances or indices, but its mesh shader makes its own; give it `groups`";
  if (!pass_counts_groups(pass) && has_groups)
    return "`groups`, which needs a mesh shader in place of the vertex shader";
  if (has_base && !draw->indices.resource.id)
    return "`base_vertex`, which is added to indices, and no `indices`";
  if (draw->count_buffer.resource.id && variables->count.id)
    return "its count both in a buffer and in a variable";
  if (draw_is_counted(draw) && !draw->indirect.resource.id)
    return "a count of records, and no `indirect` to hold them";
  if (draw->indirect.resource.id && draw->variables && !variables->count.id)
    return "variables for numbers that its `indirect` gives";
  return NULL;
}

static void use_indices(weft_graph *graph, graph_pass *pass, use_list *uses, weft_draw *draw) {
  if (!pass_resolve_view(graph, pass, &draw->indices))
    return;
  const graph_resource *buffer = graph_viewed(graph, draw->indices);
  if (buffer->stride % draw_index_bytes(graph, draw))
    pass_report(graph, pass, WEFT_TYPE_MISMATCH,
                "takes `indices` from \"%s\", whose struct takes %u bytes; it must be one uint16_t, or uints",
                buffer->name, buffer->stride);
  else if (resource_allows(buffer, USE_ATTRIBUTE))
    pass_add_use(graph, pass, uses, draw->indices,
                 (graph_use){.kind = USE_ATTRIBUTE, .stages = 1 << STAGE_VERTEX, .reads = true});
  else
    pass_report(graph, pass, WEFT_BAD_VALUE, "takes `indices` from the %s \"%s\"; it needs a buffer",
                resource_traits_of(buffer)->noun, buffer->name);
}

/* At least one, so that a buffer which has no room for any is refused. */
static uint32_t records_held(const graph_resource *buffer, const weft_draw *draw, uint32_t record_bytes) {
  if (buffer->bytes < record_bytes || draw->offset > buffer->bytes - record_bytes)
    return 1;
  return (uint32_t)MIN((buffer->bytes - record_bytes - draw->offset) / draw->stride + 1, UINT32_MAX);
}

static void use_records(weft_graph *graph, graph_pass *pass, use_list *uses, weft_draw *draw) {
  uint32_t words[DRAW_MOST_WORDS];
  uint32_t record_bytes = draw_record(pass, draw, words) * sizeof *words;
  draw->stride = draw->stride ? draw->stride : record_bytes;
  if (draw->stride % 4 || draw->stride < record_bytes) {
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has a `stride` of %u; it must be a multiple of 4, and at least the %u bytes of a record",
                draw->stride, record_bytes);
    return;
  }
  if (!pass_resolve_view(graph, pass, &draw->indirect))
    return;
  if (!draw->count)
    draw->count =
        draw_is_counted(draw) ? records_held(graph_viewed(graph, draw->indirect), draw, record_bytes) : 1;
  pass_use_indirect(graph, pass, uses, "indirect", &draw->indirect, draw->offset,
                    (uint64_t)(draw->count - 1) * draw->stride + record_bytes);
  if (draw->count_buffer.resource.id)
    pass_use_indirect(graph, pass, uses, "count", &draw->count_buffer, draw->count_offset, sizeof(uint32_t));
}

/* What a shader writes in a record is not known here, so no first instance of those counts. */
static void add_needs(graph_pass *pass, const weft_draw *draw) {
  const weft_draw_variables *variables = draw->variables;
  if (draw_is_counted(draw))
    pass_need(pass, FEATURE_DRAW_COUNT);
  if (draw->indirect.resource.id && draw->count > 1)
    pass_need(pass, FEATURE_MULTI_DRAW);
  if (variables && (draw->first_instance || variables->first_instance.id))
    pass_need(pass, FEATURE_DRAW_FIRST_INSTANCE);
}

void pass_check_draw(weft_graph *graph, graph_pass *pass, use_list *uses, graph_call *call) {
  weft_draw *draw = &call->draw;
  if (!pass->program)
    return;
  if (draw->variables)
    pass_check_variables(graph, pass, call);
  pass_check_viewport(graph, pass, draw->viewport);
  const char *mismatch = find_mismatch(pass, draw);
  if (mismatch)
    pass_report(graph, pass, WEFT_BAD_VALUE, "has a draw with %s", mismatch);
  if (draw->indices.resource.id)
    use_indices(graph, pass, uses, draw);
  weft_error problem;
  if (draw->indirect.resource.id) {
    use_records(graph, pass, uses, draw);
  } else if (!pass->broken && draw_check_range(graph, pass, draw, &problem)) {
    weft_graph_note(graph, &problem);
    pass->broken = true;
  }
  add_needs(pass, draw);
}
