/* The numbers of a call, and the records in which a device reads them. */
#ifndef WEFT_GRAPH_DRAW_H
#define WEFT_GRAPH_DRAW_H

#include "graph/graph.h"

/* Those that a variable may give. */
typedef enum draw_number {
  DRAW_VERTICES,
  DRAW_INSTANCES,
  DRAW_FIRST,
  DRAW_BASE_VERTEX,
  DRAW_FIRST_INSTANCE,
  DRAW_GROUPS,
  DRAW_COUNT,
  DRAW_NUMBER_COUNT,
} draw_number;

enum { DRAW_MOST_WORDS = 5 }; /* of a record */

/* Zero if the number is fixed. */
weft_variable draw_variable(const weft_draw *draw, draw_number number);

/* Whether a variable's numbers can be that number of a call of `pass`; the error has no place. */
weft_status draw_check_number(const graph_pass *pass, draw_number number, const double *numbers,
                              uint32_t count, weft_error *error);

/* Takes numbers that have passed that check. With none, the number is zero. */
void draw_set_number(weft_draw *draw, draw_number number, const double *numbers, uint32_t count);

/* Whether a direct draw stays within its indices, and within what 32 bits count. */
weft_status draw_check_range(const weft_graph *graph, const graph_pass *pass, const weft_draw *draw,
                             weft_error *error);

/* Writes the record that would make an indirect call of a direct one, and returns its length in words. */
uint32_t draw_record(const graph_pass *pass, const weft_draw *draw, uint32_t words[DRAW_MOST_WORDS]);

/* Whether the count of an indirect draw's records is known only as it runs. */
static inline bool draw_is_counted(const weft_draw *draw) {
  return draw->count_buffer.resource.id || (draw->variables && draw->variables->count.id);
}

/* Whether a pass's calls count workgroups, and not vertices. */
static inline bool pass_counts_groups(const graph_pass *pass) {
  return !program_has_stage(pass->program, STAGE_VERTEX);
}

/* Of one of its indices: 2 if their buffer has that stride, and else 4. */
static inline uint32_t draw_index_bytes(const weft_graph *graph, const weft_draw *draw) {
  return draw->indices.resource.id && graph_viewed(graph, draw->indices)->stride == 2 ? 2 : 4;
}

#endif
