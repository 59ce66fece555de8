/* Giving each runner its share of a graph: all of them, or none. For the host's thread, without the lock. */
#ifndef WEFT_RUN_LOAD_H
#define WEFT_RUN_LOAD_H

#include "run/team.h"

/* As weft_run_load and weft_run_prepare. */
weft_status load_graph(team *team, event_table *events, weft_graph *graph, weft_error *error);
weft_status prepare_graphs(team *team, weft_graph *const *graphs, uint32_t count, weft_error *error);

#endif
