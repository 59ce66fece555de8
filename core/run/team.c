#include "run/team.h"

#include "base/trace.h"

#include <math.h>
#include <stdlib.h>

struct team {
  const weft_run_desc *settings;
  monitor *monitor;
  weft_device *devices[WEFT_MOST_DEVICES];
  runner *runners[WEFT_MOST_DEVICES + 1];
  uint32_t size;
  bool in_turn;
  uint64_t submitted, retired;
  double traced_until; /* on the display's track */
};

static weft_status add_runner(team *team, weft_error *error) {
  runner_desc desc = {.settings = team->settings,
                      .monitor = team->monitor,
                      .devices = team->devices,
                      .place = team->size,
                      .first = team->runners[0]};
  weft_status status = runner_create(&desc, &team->runners[team->size], error);
  if (team->runners[team->size])
    team->size++;
  return status;
}

weft_status team_create(const weft_run_desc *settings, weft_device *const *devices, monitor *monitor,
                        team **made, weft_error *error) {
  team *team = *made = calloc(1, sizeof *team);
  if (!team)
    return fail_memory(error);
  team->settings = settings;
  team->monitor = monitor;
  for (uint32_t place = 0; place <= settings->other_count; place++)
    team->devices[place] = devices[place];
  while (team->size <= settings->other_count)
    TRY(add_runner(team, error));
  return WEFT_OK;
}

void team_stop(team *team) {
  if (!team)
    return;
  FOR_EACH_RUNNER(each, team)
    runner_close(each);
  FOR_EACH_RUNNER(each, team)
    runner_stop(each);
}

bool team_destroy(team *team) {
  if (!team)
    return true;
  bool released = true;
  for (uint32_t place = team->size; place-- > 0;)
    released &= runner_release(team->runners[place]);
  if (!released)
    return false;
  FOR_EACH_RUNNER(each, team)
    runner_free(each);
  free(team);
  return true;
}

const weft_run_desc *team_settings(const team *team) {
  return team->settings;
}

monitor *team_monitor(const team *team) {
  return team->monitor;
}

uint32_t team_size(const team *team) {
  return team->size;
}

runner *const *team_runners(const team *team) {
  return team->runners;
}

runner *team_first(const team *team) {
  return team->runners[0];
}

void team_set_in_turn(team *team, bool in_turn) {
  team->in_turn = in_turn;
}

bool team_is_in_turn(const team *team) {
  return team->in_turn;
}

/* The first of those that have a part in the frame. */
static const runner *leader_of(const team *team, uint64_t number) {
  return team->runners[team->in_turn ? (number - 1) % team->size : 0];
}

bool team_assigns(const team *team, const runner *runner, uint64_t number) {
  return !team->in_turn || runner == leader_of(team, number);
}

uint64_t team_submitted(const team *team) {
  return team->submitted;
}

uint64_t team_retired(const team *team) {
  return team->retired;
}

uint32_t team_pending(const team *team) {
  return (uint32_t)(team->submitted - team->retired);
}

bool team_has_free_slot(const team *team) {
  return team_pending(team) < team->settings->frames_in_flight * (team->in_turn ? team->size : 1);
}

weft_status team_submit(team *team, const weft_frame_desc *desc, clock_reading reading, weft_error *error) {
  const runner *first = team_first(team);
  frame_order order = {.number = team->submitted + 1, .reading = reading, .desc = *desc};
  if (desc->screen.id && pacing_screen(runner_pacing(first)))
    TRY(edition_find_screen(runner_latest(first), desc->screen, &order.screen, error));
  FOR_EACH_RUNNER(each, team)
    if (team_assigns(team, each, order.number))
      TRY(runner_check_variables(each, error));
  FOR_EACH_RUNNER(each, team)
    if (team_assigns(team, each, order.number))
      runner_submit(each, &order);
  team->submitted++;
  return WEFT_OK;
}

static void trace_frame(team *team, const runner *leader) {
  weft_trace *trace = team->settings->trace;
  const frame *frame = runner_last_retired(leader);
  const pacing *pacing = runner_pacing(leader);
  trace_showing(trace, frame, pacing ? pacing_shown_at(pacing, frame->pace.showing) : -1,
                &team->traced_until);
  uint64_t bytes = 0;
  for (uint32_t place = 0; place < team->size; place++)
    bytes += gpu_allocated_bytes(team->devices[place]);
  weft_trace_count(trace, "memory (MiB)", mebibytes(bytes));
  trace_sample(trace);
}

static void add_times(frame_times *times, const frame *part) {
  times->submitted_at = fmin(times->submitted_at, part->submitted_at);
  times->ended_at = fmax(times->ended_at, part->ended_at);
  times->cpu_seconds += part->cpu_seconds;
}

frame_times team_retire(team *team) {
  uint64_t number = ++team->retired;
  const runner *leader = leader_of(team, number);
  frame_times times = {.submitted_at = INFINITY, .paced = runner_pacing(leader) != NULL};
  FOR_EACH_RUNNER(each, team)
    if (team_assigns(team, each, number)) {
      runner_retire(each);
      add_times(&times, runner_last_retired(each));
    }
  times.gpu_seconds = runner_last_retired(leader)->pace.gpu_seconds;
  if (team->settings->trace)
    trace_frame(team, leader);
  return times;
}

/* Turns an index among the steps of all the devices into that of a device and of one of its own. */
static const edition *find_step(const team *team, uint32_t *place, uint32_t *index) {
  for (*place = 0; *place < team->size; ++*place) {
    const edition *edition = runner_latest(team->runners[*place]);
    if (!edition || *index < edition_groundwork(edition)->plan->steps.count)
      return edition;
    *index -= edition_groundwork(edition)->plan->steps.count;
  }
  return NULL;
}

bool team_pass_time(const team *team, uint32_t index, weft_pass_time *time) {
  uint32_t place;
  const edition *edition = find_step(team, &place, &index);
  if (!edition)
    return false;
  const plan_step *step = &edition_groundwork(edition)->plan->steps.items[index];
  *time = (weft_pass_time){.name = step->pass->desc.name,
                           .channel = (weft_channel)(step->channel + 1),
                           .gpu_ms = edition_step_ms(edition, index),
                           .device = place};
  return true;
}

weft_status team_pass_code(const team *team, uint32_t index, const weft_pass_code **code, weft_error *error) {
  uint32_t place;
  const edition *edition = find_step(team, &place, &index);
  const groundwork *groundwork = edition ? edition_groundwork(edition) : NULL;
  *code = NULL;
  if (!groundwork || !groundwork->pipelines[index])
    return WEFT_OK;
  const weft_plan *plan = groundwork->plan;
  return gpu_pipeline_code(groundwork->pipelines[index], plan->graph, plan->steps.items[index].pass, code,
                           error);
}
