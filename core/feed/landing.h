/* What a batch loads for the GPU: staging memory, and a patch for each range that names a pass. */
#ifndef WEFT_FEED_LANDING_H
#define WEFT_FEED_LANDING_H

#include "feed/depot.h"

typedef struct landing_patch {
  gpu_patch patch;
  uint64_t target;     /* its pass's landing_target; 0 once a frame has taken it */
  uint64_t not_before; /* the first frame that may */
} landing_patch;

typedef struct landing {
  struct landing *next;
  gpu_resource *staging;
  uint64_t capacity, last_frame;
  landing_patch *patches;
  uint32_t count;
  weft_batch_status status;
  /* The run's. `job` is NULL once the batch has ended. */
  void *run;
  load_job *job;
  struct run_event *wait, *signal;
  uint64_t wait_value, signal_value;
} landing;

/* A hash of a pass's name and of the shape that it fills, so that a batch outlasts rebuilds that keep both.
 */
uint64_t landing_target(const weft_graph *graph, const graph_pass *pass);

/* Points the batch's spans at staging memory, for frame `next` on. On the host's thread, without the lock. */
weft_status landing_create(depot *depot, const weft_graph *graph, const weft_batch_desc *desc,
                           weft_batch *batch, uint64_t next, landing **landing, weft_error *error);

/* The patches that are due in this frame, in the order submitted. Under the lock. */
const gpu_patch *landings_take(const depot *depot, uint64_t target, uint64_t serial);

/* Recycles those that frames up to `retired` were the last to use, and those that `graph`, if given, has no
 * pass for. On the host's thread, without the lock. */
void landings_sweep(depot *depot, const weft_graph *graph, uint64_t retired);
void landings_free(depot *depot);

#endif
