/* Which `once` passes a frame has to run. Contents are followed as hashes, through the passes that feed a
 * `once` pass, and it runs when the hash of its shader, values and inputs is not the one it last ran with.
 *
 * Its own clock values do not count, nor does what it writes: a seed runs once though a simulation goes on
 * from it. But it runs again when what it writes is fresh, or an earlier `once` pass has just rewritten it.
 */
#ifndef WEFT_RUN_ONCE_H
#define WEFT_RUN_ONCE_H

#include "feed/feed.h"
#include "run/values.h"

typedef struct once_tracker once_tracker;

typedef struct once_frame {
  const frame_values *values;
  const feed *feed;
  uint64_t serial;
  const bool *given; /* for each step: the host has written its upload */
  bool *skipped;     /* for each step; set or cleared for those that run once */
} once_frame;

/* `restless` comes from rest.h. `earlier` is that of the last plan to run, or
 * NULL. NULL if memory ran out. */
once_tracker *once_create(arena *arena, const weft_plan *plan, const bool *restless,
                          const once_tracker *earlier);

/* Whether the next frame is sure to skip every pass that is not restless. */
bool once_is_at_rest(const once_tracker *tracker);

/* The graph's bound numbers may have changed. */
void once_wake(once_tracker *tracker);

/* Comes once for each frame, in order, on the host's thread. It takes the passes to run as it decides. */
void once_decide(once_tracker *tracker, const once_frame *frame);

#endif
