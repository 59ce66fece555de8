/* A thread for each channel watches its timeline, and sees to what follows a batch: events rise, saves start,
 * and the host hears of it. */
#ifndef WEFT_RUN_WATCH_H
#define WEFT_RUN_WATCH_H

#include "run/flight.h"

typedef struct watchers watchers;

/* Destroy *made even on failure, without the lock. A batch that finishes after that goes unnoticed. */
weft_status watchers_create(const weft_run_desc *settings, flight *flight, const gpu_lanes *lanes,
                            watchers **made, weft_error *error);
void watchers_destroy(watchers *watchers);

/* The channel may have a batch to watch. Any thread may call it. */
void watchers_wake(watchers *watchers, int channel);

#endif
