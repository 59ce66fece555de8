/* The requests of a run's queues: they are held for its events, signal them, and land in its passes. */
#ifndef WEFT_RUN_ROUTER_H
#define WEFT_RUN_ROUTER_H

#include "run/runner.h"
#include "run/stats.h"

/* Routes the requests of the runner's loader from now on. The router lies in `arena`, which must last until
 * they have all ended. False if memory ran out. */
bool router_install(arena *arena, runner *runner, event_table *events, stats *stats);

#endif
