/* The submit thread. A batch stays on the host until its gates are open and the batches that it waits for are
 * sent, so the GPU never holds work that may not finish.
 *
 * The thread meets the others through atomics, so that none of a lower priority can hold it up. It takes the
 * lock only to fail, and to gather what requests and pages have loaded. */
#ifndef WEFT_RUN_DISPATCH_H
#define WEFT_RUN_DISPATCH_H

#include "run/pacing.h"
#include "run/watch.h"

typedef struct dispatcher dispatcher;

typedef struct dispatcher_desc {
  const weft_run_desc *settings;
  flight *flight;
  const gpu_lanes *lanes;
  pacing *pacing; /* or NULL */
  watchers *watchers;
} dispatcher_desc;

/* On failure *made is NULL. */
weft_status dispatcher_create(const dispatcher_desc *desc, dispatcher **made, weft_error *error);

/* What the system has granted the thread. */
weft_level dispatcher_level(const dispatcher *dispatcher);

/* The flight must be closing. Waits until what can be sent of the frames that have started is. Takes NULL. */
void dispatcher_destroy(dispatcher *dispatcher);

#endif
