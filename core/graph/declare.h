/* Shared by the files that build and check a graph. */
#ifndef WEFT_GRAPH_DECLARE_H
#define WEFT_GRAPH_DECLARE_H

#include "graph/graph.h"

/* Notes a problem, unless the same one has been noted. */
void graph_report(weft_graph *graph, weft_status code, weft_origin origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Notes a problem as `pass "name" ...` at the pass's line, and marks the pass broken. */
void pass_report(weft_graph *graph, graph_pass *pass, weft_status code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

weft_origin graph_copy_origin(weft_graph *graph, weft_origin origin);

/* Copies the name of the next thing of a namespace, whose id will be `id`. NULL if the graph is finished
 * or the name is missing, with the problem noted. *taken is the id that has the name already, or 0. */
const char *graph_claim_name(weft_graph *graph, name_map *names, const char *name, uint32_t id,
                             weft_origin origin, uint32_t *taken);

/* Checks a view against its resource and fills in its counts. On failure the pass is broken. */
bool pass_resolve_view(weft_graph *graph, graph_pass *pass, weft_view *view);

/* The steps of weft_graph_finish, for one pass each: they check it and add its uses to `uses`. */
typedef LIST(graph_use) use_list;
void pass_add_use(weft_graph *graph, graph_pass *pass, use_list *uses, weft_view view, graph_use use);
void pass_bind(weft_graph *graph, graph_pass *pass, use_list *uses);
void pass_check_compute(weft_graph *graph, graph_pass *pass, use_list *uses);
void pass_check_render(weft_graph *graph, graph_pass *pass, use_list *uses);
void pass_check_transfer(weft_graph *graph, graph_pass *pass, use_list *uses);

/* Whether a number is one that the type holds exactly; a float holds any. */
static inline bool scalar_holds(scalar_type scalar, double number) {
  double lowest = scalar == SCALAR_INT ? INT32_MIN : 0,
         highest = scalar == SCALAR_INT ? INT32_MAX : UINT32_MAX;
  return scalar == SCALAR_FLOAT ||
         (number >= lowest && number <= highest && number == (double)(int64_t)number);
}

/* The checks that span passes. */
void graph_check_flow(weft_graph *graph);

/* Keeps the candidate nearest to `wanted`, if it is near enough to be a slip of the hand. */
typedef struct name_guess {
  const char *wanted, *best;
  size_t distance;
} name_guess;
void guess_consider(name_guess *guess, const char *candidate);

#endif
