/* What barriers and semaphores have ordered so far on one channel.
 *
 * Time is the channel's own, and runs on across frames: it ticks once for a group's barrier and once for its
 * steps. Nothing happens at time 0. */
#ifndef WEFT_PLAN_CHECK_TIMELINE_H
#define WEFT_PLAN_CHECK_TIMELINE_H

#include "plan/check/rules.h"

/* What has happened before something else. Work at a point has ended if its time is less than done[point],
 * and a write is available, whatever its resource, if its time is less than flushed[action]. */
typedef struct horizon {
  uint32_t done[POINT_COUNT], flushed[WRITE_COUNT];
} horizon;

typedef struct timeline {
  uint32_t now;
  uint32_t heard[CHANNEL_COUNT]; /* by semaphores, each channel's work up to this time is done and visible */
  horizon before[POINT_COUNT];   /* of the work to come at each point */
  horizon shown[ACTION_COUNT];   /* of the global barriers that make memory visible to each action */
} timeline;

/* What precedes a barrier that is recorded now. */
horizon timeline_source(const timeline *line, const plan_barrier *barrier);

/* Puts `source` before the barrier's second scope. Barriers of one group do not chain, so take all of their
 * sources first. */
void timeline_extend(timeline *line, const plan_barrier *barrier, const horizon *source);

bool horizon_passed(const horizon *horizon, uint32_t points, uint32_t time);

/* Whether this channel's work at `points` and `time` ends before its coming work at `next` starts. */
bool timeline_orders(const timeline *line, uint32_t points, uint32_t time, uint32_t next);

#endif
