/* The public face of a run. It puts the parts together, and hands each call to the part whose job it is. */
#include "base/trace.h"
#include "run/exchange.h"
#include "run/load.h"
#include "run/reporter.h"
#include "run/router.h"
#include "run/settings.h"
#include "run/videos.h"

#include <stdlib.h>
#include <string.h>

struct weft_run {
  arena arena;
  weft_run_desc settings;
  monitor *monitor;
  event_table *events;
  frame_clock *clock;
  stats *stats;
  team *team;
  reporter *reporter;

  /* What has last been handed out. */
  weft_stats summary;
  weft_pass_time pass_time;
  video_report video;
};

/* ---- Starting and ending ---- */

static weft_status start(weft_run *run, weft_device *device, const weft_run_desc *desc, weft_error *error) {
  const weft_run_desc *settings = &run->settings;
  weft_device *devices[WEFT_MOST_DEVICES];
  TRY(settings_take(device, desc, &run->arena, &run->settings, devices, error));
  TRY(monitor_create(settings->other_count + 1, settings->timeout, &run->monitor, error));
  run->events = events_create(run->monitor, settings->trace);
  run->clock = frame_clock_create(&run->arena, settings->fps, settings->refresh);
  run->stats = stats_create(&run->arena);
  if (!run->events || !run->clock || !run->stats)
    return fail_memory(error);
  trace_thread(settings->trace, "host");
  TRY(team_create(settings, devices, run->monitor, &run->team, error));
  run->reporter = reporter_create(&run->arena, run->team, run->events, run->clock, run->stats);
  if (!run->reporter || !router_install(&run->arena, team_first(run->team), run->events, run->stats))
    return fail_memory(error);
  return WEFT_OK;
}

weft_status weft_run_create_sized(weft_device *device, const weft_run_desc *desc, weft_run **run,
                                  weft_error *error, size_t desc_bytes) {
  weft_run_desc wide = {0};
  if (desc)
    memcpy(&wide, desc, MIN(desc_bytes, sizeof wide));
  *run = calloc(1, sizeof **run);
  if (!*run)
    return fail_memory(error);
  weft_status status = start(*run, device, &wide, error);
  if (status != WEFT_OK) {
    weft_run_destroy(*run);
    *run = NULL;
  }
  return status;
}

#undef weft_run_create

weft_status weft_run_create(weft_device *device, const weft_run_desc *desc, weft_run **run,
                            weft_error *error) {
  return weft_run_create_sized(device, desc, run, error, offsetof(weft_run_desc, decoder));
}

void weft_run_destroy(weft_run *run) {
  if (!run)
    return;
  team_stop(run->team);
  events_close(run->events);
  /* A thread that is stuck in a file may come back at any time, and must find the rest as it left it. */
  if (!team_destroy(run->team))
    return;
  events_destroy(run->events);
  monitor_destroy(run->monitor);
  arena_free(&run->arena);
  free(run);
}

/* ---- What calls expect ---- */

const weft_error *weft_run_failure(const weft_run *run) {
  return reporter_failure(run->reporter);
}

const weft_error *weft_run_warning(const weft_run *run, uint32_t index) {
  return runner_warning(team_first(run->team), index);
}

static weft_status expect_alive(const weft_run *run, weft_error *error) {
  const weft_error *failure = weft_run_failure(run);
  return failure ? error_copy(error, failure) : WEFT_OK;
}

static weft_status expect_graph(const weft_run *run, weft_error *error) {
  TRY(expect_alive(run, error));
  if (!runner_latest(team_first(run->team)))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no graph; load one first");
  return WEFT_OK;
}

static weft_status expect_ready(const weft_run *run, weft_error *error) {
  TRY(expect_graph(run, error));
  if (!team_has_free_slot(run->team))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "%u frames are in flight already; take completions until the run is ready",
                team_pending(run->team));
  return WEFT_OK;
}

bool weft_run_ready(const weft_run *run) {
  return expect_ready(run, NULL) == WEFT_OK;
}

/* ---- Graphs ---- */

weft_status weft_run_load(weft_run *run, weft_graph *graph, weft_error *error) {
  TRY(expect_alive(run, error));
  uint64_t allocations = gpu_allocations();
  weft_status status = load_graph(run->team, run->events, graph, error);
  stats_count_allocations(run->stats, gpu_allocations() - allocations);
  return status;
}

weft_status weft_run_prepare(weft_run *run, weft_graph *const *graphs, uint32_t count, weft_error *error) {
  uint64_t allocations = gpu_allocations();
  weft_status status = prepare_graphs(run->team, graphs, count, error);
  stats_count_allocations(run->stats, gpu_allocations() - allocations);
  return status;
}

/* One runner after another, since the first finishes the graph. */
bool weft_run_precompile(weft_run *run, weft_graph *graph) {
  FOR_EACH_RUNNER(each, run->team)
    if (!runner_precompile(each, graph))
      return false;
  return true;
}

weft_plan *weft_run_plan(weft_run *run, uint32_t device) {
  const edition *latest =
      device < team_size(run->team) ? runner_latest(team_runners(run->team)[device]) : NULL;
  return latest ? edition_groundwork(latest)->plan : NULL;
}

/* ---- The next frame ---- */

void weft_run_set_rate(weft_run *run, weft_rate rate) {
  frame_clock_set_rate(run->clock, rate);
}

weft_space weft_run_screen_space(const weft_run *run) {
  const gpu_screen *screen = pacing_screen(runner_pacing(team_first(run->team)));
  return screen ? gpu_screen_space(screen) : WEFT_SPACE_SRGB;
}

weft_clock weft_run_clock(const weft_run *run) {
  return frame_clock_read(run->clock).clock;
}

void weft_run_seek(weft_run *run, int64_t index) {
  frame_clock_seek(run->clock, index);
}

weft_status weft_run_set(weft_run *run, weft_variable variable, const double *numbers, uint32_t count,
                         weft_error *error) {
  TRY(expect_graph(run, error));
  FOR_EACH_RUNNER(each, run->team)
    TRY(edition_set_variable(runner_latest(each), variable, numbers, count, error));
  return WEFT_OK;
}

weft_status weft_run_input(weft_run *run, weft_pass upload, weft_plane *plane, weft_error *error) {
  TRY(expect_ready(run, error));
  return exchange_input(run->team, upload, plane, error);
}

weft_status weft_run_pick(weft_run *run, weft_pass upload, int64_t index, weft_error *error) {
  TRY(expect_ready(run, error));
  return exchange_pick(run->team, upload, index, error);
}

weft_status weft_run_save(weft_run *run, weft_pass download, const char *path, weft_space space,
                          weft_error *error) {
  return weft_run_save_as(run, download, path, space, NULL, error);
}

weft_status weft_run_save_as(weft_run *run, weft_pass download, const char *path, weft_space space,
                             const weft_picture_desc *desc, weft_error *error) {
  TRY(expect_ready(run, error));
  return exchange_save(run->team, download, path, space, desc, error);
}

weft_status weft_run_submit(weft_run *run, const weft_frame_desc *desc, weft_error *error) {
  weft_frame_desc asked = desc ? *desc : (weft_frame_desc){0};
  TRY(expect_ready(run, error));
  TRY(team_submit(run->team, &asked, frame_clock_read(run->clock), error));
  frame_clock_advance(run->clock, asked.hold);
  return WEFT_OK;
}

/* ---- Finished frames ---- */

uint32_t weft_run_pending(const weft_run *run) {
  return team_pending(run->team);
}

weft_status weft_run_next(weft_run *run, double seconds, weft_completion *completion, weft_error *error) {
  return reporter_next(run->reporter, seconds, completion, error);
}

weft_status weft_run_finish(weft_run *run, weft_error *error) {
  weft_completion completion;
  do
    TRY(weft_run_next(run, -1, &completion, error));
  while (weft_run_pending(run));
  return WEFT_OK;
}

weft_status weft_run_output(weft_run *run, weft_pass download, weft_plane *plane, weft_error *error) {
  TRY(expect_alive(run, error));
  return exchange_output(run->team, download, plane, error);
}

weft_status weft_run_encode(weft_run *run, weft_video_writer *writer, weft_error *error) {
  TRY(expect_alive(run, error));
  return reporter_encode(run->reporter, writer, error);
}

const weft_stats *weft_run_stats(weft_run *run) {
  run->summary = stats_summarize(run->stats);
  run->summary.device = gpu_device_name(runner_device(team_first(run->team)));
  FOR_EACH_RUNNER(each, run->team)
    runner_add_stats(each, &run->summary);
  return &run->summary;
}

const weft_pass_time *weft_run_pass_time(weft_run *run, uint32_t index) {
  return team_pass_time(run->team, index, &run->pass_time) ? &run->pass_time : NULL;
}

weft_status weft_run_pass_code(weft_run *run, uint32_t index, const weft_pass_code **code,
                               weft_error *error) {
  return team_pass_code(run->team, index, code, error);
}

const weft_video_stream *weft_run_video_stream(weft_run *run, uint32_t index) {
  return videos_report(run->team, index, &run->video);
}

/* ---- Events and loads ---- */

weft_status weft_run_signal(weft_run *run, const char *event, uint64_t value, weft_error *error) {
  monitor_lock(run->monitor);
  weft_status status = events_signal(run->events, event, value, error);
  monitor_unlock(run->monitor);
  return status;
}

weft_status weft_run_event_value(weft_run *run, const char *event, uint64_t *value, weft_error *error) {
  run_event *found;
  monitor_lock(run->monitor);
  weft_status status = events_find(run->events, event, &found, error);
  monitor_unlock(run->monitor);
  *value = status == WEFT_OK ? event_value(found) : 0;
  return status;
}

weft_loader *weft_run_loader(weft_run *run) {
  return runner_loader(team_first(run->team));
}
