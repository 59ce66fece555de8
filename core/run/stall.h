/* Saying why a device's oldest frame makes no progress. Each of these fails with the reason, or returns
 * WEFT_OK if it has none to give. They are called under the lock, with a frame in flight. */
#ifndef WEFT_RUN_STALL_H
#define WEFT_RUN_STALL_H

#include "run/flight.h"

typedef weft_status stall_explainer(flight *flight, weft_error *error);

/* It waits for an event whose signaller, in another process, has ended. */
stall_explainer explain_orphan;

/* A pass has hung on the GPU, or waits for an event or a file. */
stall_explainer explain_pass;

/* This one always has a reason, though it names no pass. */
stall_explainer explain_frame;

#endif
