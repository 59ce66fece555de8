#include "graph/needs.h"

#include <string.h>

/* A later value for an id replaces an earlier one. */
static uint32_t specialized(const graph_constant *constants, uint32_t count, uint32_t id, uint32_t value) {
  for (uint32_t i = 0; i < count; i++)
    value = constants[i].id == id ? constants[i].bits : value;
  return value;
}

void pass_work_out_terms(const graph_pass *pass, const graph_constant *chosen, uint32_t chosen_count,
                         term_values *values) {
  const program_needs *needs = &pass->program->needs;
  for (uint32_t i = 0; i < needs->term_count; i++) {
    term each = needs->terms[i];
    if (each.kind == TERM_CONSTANT) {
      uint32_t bound = specialized(pass->constants.items, pass->constants.count, each.left, each.right);
      values->of[i] = specialized(chosen, chosen_count, each.left, bound);
    } else if (each.kind == TERM_NUMBER) {
      values->of[i] = each.left;
    } else {
      values->of[i] = term_apply(each.kind, values->of[each.left], values->of[each.right]);
    }
  }
}

weft_matrix_shape matrix_product_shape(const matrix_group *product, const term_values *values) {
  const program_matrix *matrices = product->matrices;
  return (weft_matrix_shape){.m = values->of[matrices[ROLE_A].rows],
                             .n = values->of[matrices[ROLE_B].columns],
                             .k = values->of[matrices[ROLE_A].columns],
                             .a = matrix_component_name(matrices[ROLE_A].component),
                             .b = matrix_component_name(matrices[ROLE_B].component),
                             .c = matrix_component_name(matrices[ROLE_C].component),
                             .result = matrix_component_name(matrices[ROLE_RESULT].component),
                             .nv = product->nv,
                             .saturates = product->saturates};
}

static uint32_t threads_in(const uint32_t shape[3]) {
  return term_apply(TERM_PRODUCT, term_apply(TERM_PRODUCT, shape[0], shape[1]), shape[2]);
}

static uint32_t meshing_threads(const graph_pass *pass, const program_meshing *stage) {
  uint32_t shape[3];
  pass_meshing_shape(pass, stage, shape);
  return threads_in(shape);
}

/* A shape that is left to Weft fits any device, so it is no need. */
static uint32_t declared_threads(const graph_pass *pass) {
  uint32_t shape[3];
  const program_mesh *mesh = &pass->program->mesh;
  if (program_has_stage(pass->program, STAGE_MESH))
    return MAX(meshing_threads(pass, &mesh->task), meshing_threads(pass, &mesh->mesh));
  if (pass_has_free_shape(pass))
    return 0;
  memcpy(shape, pass->program->local_size, sizeof shape);
  pass_specialize_shape(pass, shape);
  return threads_in(shape);
}

void pass_add_sizes(const graph_pass *pass, weft_features *needs) {
  if (!pass->program)
    return;
  const program_needs *own = &pass->program->needs;
  term_values values;
  pass_work_out_terms(pass, NULL, 0, &values);
  for (int stage = 0; stage < STAGE_COUNT; stage++)
    needs->shared_bytes = MAX(needs->shared_bytes, values.of[own->shared_bytes[stage]]);
  needs->workgroup_threads = MAX(needs->workgroup_threads, declared_threads(pass));
  needs->subgroup_sizes |= pass->subgroup_size;
  for (uint32_t i = 0; i < own->matrix_group_count; i++)
    if (own->matrix_groups[i].count == ROLE_COUNT)
      features_add_shape(needs, matrix_product_shape(&own->matrix_groups[i], &values));
}

/* Passes are compared by name, since the one that is refused may be a device's copy. */
static const graph_pass *find_filter(const weft_graph *whole, const graph_pass *fused, feature needed) {
  for (const graph_pass *pass = whole->passes.items; pass < whole->passes.items + whole->passes.count; pass++)
    if (pass->fused_into.id && features_have(&pass->program->needs.features, needed) &&
        !strcmp(whole->passes.items[pass->fused_into.id - 1].desc.name, fused->desc.name))
      return pass;
  return fused;
}

weft_origin pass_need_origin(const weft_graph *graph, const graph_pass **pass, uint32_t need) {
  const weft_graph *whole = graph->share.whole ? graph->share.whole : graph;
  if (need < FEATURE_COUNT)
    *pass = find_filter(whole, *pass, need);
  weft_origin origin = (*pass)->desc.origin;
  if ((*pass)->program)
    needs_find_place(&whole->shaders.items[(*pass)->shader].program->needs, need, &origin);
  return origin;
}
