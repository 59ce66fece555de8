/* Compute passes. */
#include "base/hash.h"
#include "graph/declare.h"
#include "graph/list.h"

#include <string.h>

enum { LARGEST_SUBGROUP = 128 }; /* that Vulkan allows */

static bool is_given(const uint32_t extent[3]) {
  return extent[0] || extent[1] || extent[2];
}

static void copy_dispatch(weft_graph *graph, graph_pass *pass, const weft_compute_desc *desc) {
  weft_draw dispatch = {.indirect = desc->indirect, .offset = desc->offset};
  weft_draw_variables variables = {.groups = desc->groups_variable};
  dispatch.variables = variables.groups.id ? &variables : NULL;
  if (dispatch.variables && (is_given(desc->groups) || is_given(desc->threads) || desc->indirect.resource.id))
    pass_report(graph, pass, WEFT_BAD_VALUE,
                "has a variable for its groups, so it takes no `groups`, `threads` or `indirect`");
  pass_copy_calls(graph, pass, desc->shader, desc->binds, desc->bind_count, &dispatch, 1);
  pass->by_groups = is_given(desc->groups);
  if (pass->by_groups && (is_given(desc->threads) || desc->indirect.resource.id))
    pass_report(graph, pass, WEFT_BAD_VALUE, "has `groups`, so it takes neither `threads` nor `indirect`");
  memcpy(pass->size, pass->by_groups ? desc->groups : desc->threads, sizeof pass->size);
  memcpy(pass->workgroup, desc->workgroup, sizeof pass->workgroup);
  pass->subgroup_size = desc->subgroup_size;
  if (desc->subgroup_size & (desc->subgroup_size - 1) || desc->subgroup_size > LARGEST_SUBGROUP)
    pass_report(graph, pass, WEFT_BAD_VALUE, "has a subgroup_size of %u; make it a power of two, up to %d",
                desc->subgroup_size, LARGEST_SUBGROUP);
  pass->per_pixel = desc->per_pixel;
  pass->has_reach = desc->has_reach;
  pass->reach = MIN(desc->reach, GRAPH_MAX_SIZE);
}

weft_pass graph_add_compute(weft_graph *graph, const weft_compute_desc *desc) {
  uint32_t old = desc->replaces.id - 1;
  if (old < graph->passes.count && graph->passes.items[old].kind == PASS_COMPUTE && !graph->finished) {
    copy_dispatch(graph, &graph->passes.items[old], desc);
    return desc->replaces;
  }
  graph_pass *pass = graph_add_pass(graph, &desc->pass, PASS_COMPUTE);
  if (!pass)
    return (weft_pass){0};
  if (desc->replaces.id)
    pass_report(graph, pass, WEFT_BAD_VALUE, "can replace only a compute pass of this graph");
  copy_dispatch(graph, pass, desc);
  return graph_pass_handle(graph, pass);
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
    const graph_list *list = call_list(pass->calls, i);
    const weft_bind *bind = list ? list->elements[0] : pass->calls->bound[i];
    if (slot->kind != SLOT_IMAGE || !slot->writes || !bind)
      continue;
    uint32_t rank = declared_rank(&graph->shaders.items[pass->shader].desc, slot->name);
    if (rank < first_rank) {
      first = bind;
      first_rank = rank;
    }
  }
  return first;
}

void pass_specialize_sides(const graph_pass *pass, const uint32_t ids[3], uint32_t shape[3]) {
  for (uint32_t i = 0; i < pass->constants.count; i++)
    for (int side = 0; side < 3; side++)
      if (pass->constants.items[i].id == ids[side])
        shape[side] = pass->constants.items[i].bits;
}

/* The workgroup of a pass that counts them. A shader whose three sides are constants, with no size for any,
 * has left that to Weft, and so has none. */
static bool find_declared_shape(weft_graph *graph, graph_pass *pass, uint32_t shape[3]) {
  if (!pass->program)
    return false;
  memcpy(shape, pass->program->local_size, sizeof pass->program->local_size);
  uint32_t bound[3] = {0};
  pass_specialize_shape(pass, bound);
  if (pass->program->free_shape && !is_given(bound) && shape[0] * shape[1] * shape[2] == 1) {
    pass_report(graph, pass, WEFT_BAD_VALUE, "counts workgroups, so its shader must declare a local_size");
    return false;
  }
  pass_specialize_shape(pass, shape);
  return true;
}

static void turn_groups_into_threads(weft_graph *graph, graph_pass *pass) {
  uint32_t shape[3];
  if (!find_declared_shape(graph, pass, shape))
    return;
  for (int i = 0; i < 3; i++) {
    uint32_t groups = MAX(pass->size[i], 1);
    if (__builtin_mul_overflow(groups, shape[i], &pass->size[i]))
      pass_report(
          graph, pass, WEFT_LIMIT,
          "has %u groups of %u threads along one axis, which 32 bits cannot count; use another axis too",
          groups, shape[i]);
  }
}

static void check_compute(weft_graph *graph, graph_pass *pass, use_list *uses) {
  pass->fits = SHADER_CHANNELS;
  weft_draw *dispatch = &pass->calls->draw;
  if (pass->by_groups) {
    turn_groups_into_threads(graph, pass);
  } else if (dispatch->variables) {
    pass_check_variables(graph, pass, pass->calls);
    find_declared_shape(graph, pass, (uint32_t[3]){0});
  } else if (dispatch->indirect.resource.id) {
    pass_use_indirect(graph, pass, uses, "indirect", &dispatch->indirect, dispatch->offset,
                      3 * sizeof(uint32_t));
    if (pass->size[0])
      pass_report(graph, pass, WEFT_BAD_VALUE, "is indirect, so it takes no `threads`");
    else
      find_declared_shape(graph, pass, (uint32_t[3]){0});
  } else if (!pass->size[0] && !pass->broken && !graph->arena.failed) {
    const weft_bind *image = first_written_image(graph, pass);
    if (image)
      pass_take_size(graph, pass, image->view);
    else
      pass_report(graph, pass, WEFT_BAD_VALUE,
                  "writes no image to take its size from; give it `threads` or `groups`");
  }
  for (int i = 0; i < 3; i++)
    pass->size[i] = MAX(pass->size[i], 1);
}

static void refuse_channel(weft_graph *graph, graph_pass *pass, int channel) {
  pass_report(graph, pass, WEFT_CHANNEL,
              "runs a shader, which the \"%s\" channel cannot; use \"compute\" or \"render\"",
              channel_name(channel));
}

/* The pipeline of a per-pixel pass is made so that it can be dispatched on tiles. */
static uint64_t hash_pipeline(uint64_t hash, const weft_graph *graph, const graph_pass *pass) {
  (void)graph;
  return HASH(hash, pass->per_pixel, pass->by_groups, pass->subgroup_size);
}

static uint64_t hash_hints(uint64_t hash, const graph_pass *pass) {
  return hash_bytes(HASH(hash, pass->has_reach, pass->reach), pass->workgroup, sizeof pass->workgroup);
}

const pass_operations COMPUTE_OPERATIONS = {
    .check = check_compute,
    .refuse_channel = refuse_channel,
    .hash_pipeline = hash_pipeline,
    .hash_hints = hash_hints,
};
