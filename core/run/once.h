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

typedef struct once_pass {
  uint32_t index; /* in the graph */
  uint64_t fixed; /* the hash of what no frame changes */
  uint64_t ran_with;
} once_pass;

typedef struct once_contents {
  uint64_t written;  /* by the passes of every frame */
  uint64_t baked;    /* the last frame in which a `once` pass wrote it */
  uint64_t previous; /* both, as the last frame left them */
} once_contents;

typedef struct once_tracker {
  const weft_plan *plan;
  LIST(once_pass) passes;  /* the followed ones, in written order */
  LIST(uint32_t) followed; /* the resources that they use */
  once_contents *contents; /* for each resource */
} once_tracker;

typedef struct once_frame {
  const frame_values *values;
  const feed *feed;
  uint64_t serial;
  const bool *given; /* for each step: the host has written its upload */
  bool *skipped;     /* for each step; set for those that run once */
} once_frame;

/* `earlier` is that of the last plan to run, or NULL. */
bool once_start(once_tracker *tracker, arena *arena, const weft_plan *plan, const once_tracker *earlier);
void once_decide(once_tracker *tracker, const once_frame *frame);

#endif
