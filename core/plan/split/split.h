/* Sharing a graph between devices. Each share is a graph in its own right, which is planned like any other.
 */
#ifndef WEFT_PLAN_SPLIT_SPLIT_H
#define WEFT_PLAN_SPLIT_SPLIT_H

#include "plan/plan.h"

/* Makes a share for each device, and sets the descriptor's count, tile and split to what it took them to be.
 * On one device, and under WEFT_SPLIT_FRAMES, a share is the graph itself. */
weft_status split_graph(weft_graph *graph, weft_plan_desc *desc, weft_graph **shares, weft_error *error);
void split_release(weft_graph **shares, uint32_t count);

/* Proves, with none of the splitter's logic, that every pass of the shares reads what it would in the whole
 * graph, and that no device waits for ever. In check/shares.c. */
weft_status split_check(weft_graph *const *shares, uint32_t count, weft_error *error);

#endif
