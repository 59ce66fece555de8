/* A run's runners, one for each device, and which of them work on which frame. Either each has a share of
 * every frame, or they take whole frames in turn. For the host's thread. */
#ifndef WEFT_RUN_TEAM_H
#define WEFT_RUN_TEAM_H

#include "run/runner.h"
#include "run/stats.h"

typedef struct team team;

#define FOR_EACH_RUNNER(each, team) for (runner *const *at = team_runners(team), *each; (each = *at); at++)

/* `settings` have their defaults filled in, and `devices` are as many as they say. The settings and the
 * monitor must outlive the team. Stop and destroy *made even on failure. */
weft_status team_create(const weft_run_desc *settings, weft_device *const *devices, monitor *monitor,
                        team **made, weft_error *error);

/* Drops the frames that have not started, waits for the rest, and ends the threads. Both take NULL. */
void team_stop(team *team);

/* False if a thread is stuck in a file. All that it can reach must then stay allocated: what is left of the
 * team, the monitor and the events. */
bool team_destroy(team *team);

const weft_run_desc *team_settings(const team *team);
monitor *team_monitor(const team *team);
uint32_t team_size(const team *team);

/* By place, and then NULL. */
runner *const *team_runners(const team *team);
runner *team_first(const team *team);

/* It may be set only before the first frame. */
void team_set_in_turn(team *team, bool in_turn);
bool team_is_in_turn(const team *team);

/* Whether a runner has a part in the frame of this number, from 1. */
bool team_assigns(const team *team, const runner *runner, uint64_t number);

/* Counts of frames. */
uint64_t team_submitted(const team *team);
uint64_t team_retired(const team *team);
uint32_t team_pending(const team *team);
bool team_has_free_slot(const team *team);

/* Starts the next frame, for which there must be a graph and a free slot. On failure nothing has changed. */
weft_status team_submit(team *team, const weft_frame_desc *desc, clock_reading reading, weft_error *error);

/* Retires the oldest frame, which has finished. Without the lock. */
frame_times team_retire(team *team);

/* As weft_run_pass_time. False past the last. */
bool team_pass_time(const team *team, uint32_t index, weft_pass_time *time);

/* As weft_run_pass_code. */
weft_status team_pass_code(const team *team, uint32_t index, const weft_pass_code **code, weft_error *error);

#endif
