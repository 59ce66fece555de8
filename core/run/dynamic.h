/* The calls whose numbers are variables. Their commands are recorded once, and read each frame's numbers from
 * the end of the frame slot's uniform buffer. */
#ifndef WEFT_RUN_DYNAMIC_H
#define WEFT_RUN_DYNAMIC_H

#include "gpu/gpu.h"

/* What the host has set a variable to, for the calls that take it. */
typedef struct dynamic_numbers {
  double numbers[3];
  uint32_t count;
  uint32_t takers[DRAW_NUMBER_COUNT]; /* for each number: a pass that takes this for it, from 1; or 0 */
} dynamic_numbers;

typedef struct dynamic_call {
  uint32_t pass, call; /* in the graph */
} dynamic_call;

/* One serves every graph of the same structure. */
typedef struct dynamic_calls {
  LIST(dynamic_call) calls;
  dynamic_numbers *variables; /* NULL if there are no such calls */
  uint64_t offset, bytes;     /* in the uniform buffer */
} dynamic_calls;

/* Fills a zeroed one, with lists in `arena`. False if memory ran out. */
bool dynamic_lay_out(dynamic_calls *dynamic, arena *arena, const weft_plan *plan, uint64_t offset);

/* Whether the numbers suit every call that takes the variable, whose index is that of a real one. */
weft_status dynamic_check_numbers(const dynamic_calls *dynamic, const weft_graph *graph, uint32_t variable,
                                  const double *numbers, uint32_t count, weft_error *error);

/* Takes numbers that have passed that check. */
void dynamic_set(const dynamic_calls *dynamic, uint32_t variable, const double *numbers, uint32_t count);

/* Whether each call can be made with the numbers that it has now. */
weft_status dynamic_check_calls(const dynamic_calls *dynamic, const weft_graph *graph,
                                const weft_device *device, weft_error *error);

/* Adds to a hash the numbers that a call with variables has now. */
uint64_t dynamic_hash(uint64_t hash, const dynamic_calls *dynamic, const graph_pass *pass,
                      const graph_call *call);

void dynamic_write(const dynamic_calls *dynamic, const weft_graph *graph, void *uniforms);

#endif
