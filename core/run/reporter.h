/* Telling the host what has finished, in frame order, or why nothing will. For the host's thread, without the
 * lock. */
#ifndef WEFT_RUN_REPORTER_H
#define WEFT_RUN_REPORTER_H

#include "run/team.h"

typedef struct reporter reporter;

/* It retires the team's frames, and tells the clock and the statistics of each. NULL if memory ran out. */
reporter *reporter_create(arena *arena, team *team, event_table *events, frame_clock *clock, stats *stats);

/* As weft_run_next, weft_run_encode and weft_run_failure. */
weft_status reporter_next(reporter *reporter, double seconds, weft_completion *completion, weft_error *error);
weft_status reporter_encode(const reporter *reporter, weft_video_writer *writer, weft_error *error);
const weft_error *reporter_failure(const reporter *reporter);

#endif
