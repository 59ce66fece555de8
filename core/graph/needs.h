/* What a pass needs of a device: what its program does, with the pass's constants, and what its keys ask for.
 */
#ifndef WEFT_GRAPH_NEEDS_H
#define WEFT_GRAPH_NEEDS_H

#include "graph/graph.h"

static inline feature_set pass_features(const graph_pass *pass) {
  feature_set all = pass->needs;
  if (pass->program)
    features_add_all(&all, &pass->program->needs.features);
  return all;
}

/* The value of each of a program's terms. */
typedef struct term_values {
  uint32_t of[MOST_TERMS];
} term_values;

/* `chosen` are the constants that Weft adds for a device. */
void pass_work_out_terms(const graph_pass *pass, const graph_constant *chosen, uint32_t chosen_count,
                         term_values *values);

/* The shape that a product of cooperative matrices asks for. */
weft_matrix_shape matrix_product_shape(const matrix_group *product, const term_values *values);

/* Raises the numbers of `needs` to the pass's, and adds its shapes of matrices. It leaves the names alone. */
void pass_add_sizes(const graph_pass *pass, weft_features *needs);

/* The line that asks for a need: its shader's if that is known, else the pass's. For a feature of a fused
 * pass that may be a line of any of its filters, and *pass becomes that one. */
weft_origin pass_need_origin(const weft_graph *graph, const graph_pass **pass, uint32_t need);

#endif
