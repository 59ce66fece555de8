/* A landing is what one request loads for the GPU: staging memory, and a copy for each range that names a
 * pass. It waits in a list until frames have run those passes. */
#ifndef WEFT_FEED_LANDING_H
#define WEFT_FEED_LANDING_H

#include "base/monitor.h"
#include "gpu/gpu.h"
#include "io/loader.h"

typedef struct landing landing;

typedef struct landing_list {
  weft_device *device;
  monitor *monitor;
  landing *first;  /* in the order submitted; only the host's thread changes the list, under the lock */
  landing *spares; /* spent ones, for their staging memory */
} landing_list;

/* A hash of a pass's name and shape, never 0. A request outlasts the rebuilds that keep both. */
uint64_t landing_target(const weft_graph *graph, const graph_pass *pass);

/* ---- On the host's thread, without the lock ---- */

/* Points the request's `spans` at staging memory, for the frames from serial `next` on. `graph` may be NULL.
 * On success the caller must add *made to the list. */
weft_status landing_create(landing_list *list, const weft_graph *graph, const weft_batch_desc *desc,
                           load_span *spans, uint64_t next, landing **made, weft_error *error);

/* Recycles those that the frames up to `retired` were the last to use, and those that `graph`, if given, has
 * no pass for. */
void landings_sweep(landing_list *list, const weft_graph *graph, uint64_t retired);

/* Every request must have ended, and the GPU be idle. */
void landings_free(landing_list *list);

/* ---- Under the lock ---- */

void landings_add(landing_list *list, landing *landing);

/* Its request has ended, and has no more use for it. Only a complete one reaches the GPU. */
void landing_end(landing *landing, weft_batch_status status);

/* The copies for a target that are due in this frame, in the order submitted. Each is given once. */
const gpu_copy *landings_take(const landing_list *list, uint64_t target, uint64_t serial);

#endif
