/* How long frames take, and what else a run counts. Only the host's thread uses it. */
#ifndef WEFT_RUN_STATS_H
#define WEFT_RUN_STATS_H

#include "base/arena.h"
#include "weft/run.h"

typedef struct stats stats;

/* Of one frame, over all its devices. */
typedef struct frame_times {
  double submitted_at, ended_at;
  double cpu_seconds;
  bool paced;
  double gpu_seconds; /* of a paced frame */
} frame_times;

/* NULL if memory ran out. */
stats *stats_create(arena *arena);

void stats_count_frame(stats *stats, const frame_times *times);
void stats_count_showing(stats *stats, weft_showing showing);
void stats_count_allocations(stats *stats, uint64_t count);

/* Gives what has been counted here, and zeros for the rest. */
weft_stats stats_summarize(const stats *stats);

#endif
