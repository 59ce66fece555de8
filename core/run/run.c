/* Starting and ending a run. */
#include "run/run.h"

#include "feed/landing.h"

#include <math.h>
#include <stdlib.h>

/* What a run that has timed out still gives its device, before it is taken for hung. */
#define GRACE_SECONDS 1.0

static weft_status take_desc(weft_run *run, const weft_run_desc *desc, weft_error *error) {
  if (desc->frames_in_flight > MOST_FRAMES_IN_FLIGHT)
    return fail(error, WEFT_LIMIT, NOWHERE, "%u frames in flight are too many; the limit is %d",
                desc->frames_in_flight, MOST_FRAMES_IN_FLIGHT);
  if (!(desc->fps >= 0 && desc->timeout >= 0))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a run's fps and timeout cannot be negative");
  weft_pass_time *times = arena_copy(&run->arena, desc->plan.times, desc->plan.time_count, sizeof *times);
  for (uint32_t i = 0; times && i < desc->plan.time_count; i++)
    times[i].name = arena_text(&run->arena, times[i].name);
  run->desc = *desc;
  run->desc.plan.times = times;
  run->desc.frames_in_flight = desc->plan.serial ? 1 : desc->frames_in_flight ? desc->frames_in_flight : 3;
  run->desc.fps = desc->fps > 0 ? desc->fps : 60;
  run->desc.timeout = desc->timeout > 0 ? desc->timeout : 30;
  weft_run_set_rate(run, (weft_rate){.fps = run->desc.fps});
  return run->arena.failed ? fail_memory(error) : WEFT_OK;
}

static weft_status start_loop(weft_run *run, weft_error *error) {
  int result = uv_loop_init(&run->loop);
  if (result == 0 && (result = uv_async_init(&run->loop, &run->news, NULL)) != 0)
    uv_loop_close(&run->loop);
  if (result != 0)
    return fail(error, WEFT_IO, NOWHERE, "cannot start the completion loop: %s", uv_strerror(result));
  uv_timer_init(&run->loop, &run->alarm);
  run->has_loop = true;
  return WEFT_OK;
}

static weft_status start_depot(weft_run *run, weft_error *error) {
  depot *depot = &run->depot;
  depot->device = run->device;
  depot->lock = &run->lock;
  depot->slot_count = run->desc.frames_in_flight;
  depot->lookahead = run->desc.lookahead ? (uint32_t)MIN(MAX(run->desc.lookahead, 0), MOST_LOOKAHEAD) : 10;
  depot->trace = run->desc.trace;
  depot->listener = note_file;
  depot->context = run;
  TRY(depot_open(depot, run->desc.levels.io, error));
  loader_route(depot->loader, route_batch, run);
  return WEFT_OK;
}

static weft_status start_threads(weft_run *run, weft_error *error) {
  run->recorders = workers_create(run->desc.levels.record);
  run->pipelines.compilers = workers_create(run->desc.levels.compile);
  run->precompiler.thread = workers_create(run->desc.levels.compile);
  bool started = run->recorders && run->pipelines.compilers && run->precompiler.thread &&
                 uv_thread_create(&run->submitter, dispatch_batches, run) == 0;
  run->thread_count = started;
  if (started) {
    uv_sem_wait(&run->has_level);
    run->stats.summary.levels.compile = workers_level(run->pipelines.compilers);
    run->stats.summary.levels.io = workers_level(run->depot.readers);
    run->stats.summary.levels.record = workers_level(run->recorders);
  }
  for (channel *channel = run->channels; started && channel < run->channels + CHANNEL_COUNT; channel++) {
    started = uv_thread_create(&channel->watcher, watch_channel, channel) == 0;
    run->thread_count += started;
  }
  return started ? WEFT_OK : fail(error, WEFT_LIMIT, NOWHERE, "the system has no threads to spare for a run");
}

static weft_status start(weft_run *run, const weft_run_desc *desc, weft_error *error) {
  TRY(gpu_device_check(run->device, error));
  TRY(take_desc(run, desc, error));
  trace_thread(desc->trace, "host");
  /* On one queue, a shuffled order of submission is the order of execution. */
  TRY(gpu_lanes_create(run->device, desc->shuffle, &run->lanes, error));
  TRY(paced_start(run, error));
  TRY(start_loop(run, error));
  TRY(start_depot(run, error));
  return start_threads(run, error);
}

weft_status weft_run_create(weft_device *device, const weft_run_desc *desc, weft_run **run,
                            weft_error *error) {
  weft_run *made = calloc(1, sizeof *made);
  *run = NULL;
  if (!made)
    return fail_memory(error);
  made->device = gpu_device_retain(device);
  pipelines_init(&made->pipelines, device);
  made->fault_serial = UINT64_MAX;
  uv_mutex_init(&made->lock);
  uv_cond_init(&made->depot.progress);
  uv_sem_init(&made->has_level, 0);
  uv_sem_init(&made->has_work, 0);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    made->channels[c].run = made;
    uv_sem_init(&made->channels[c].has_sent, 0);
  }
  weft_status status = start(made, desc ? desc : &(weft_run_desc){0}, error);
  if (status == WEFT_OK)
    *run = made;
  else
    weft_run_destroy(made);
  return status;
}

static bool gpu_is_idle(const weft_run *run) {
  bool idle = true;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    idle &= run->channels[c].done == run->channels[c].sent;
  return idle;
}

static void wait_until_idle(weft_run *run) {
  double grace = clock_seconds() + GRACE_SECONDS;
  while (!gpu_is_idle(run) && !weft_device_lost(run->device)) {
    double deadline = fmax(grace, run->progress_at + run->desc.timeout);
    if (clock_seconds() >= deadline)
      return;
    await_news(run, deadline);
  }
}

static void stop_threads(weft_run *run) {
  run->closing = true;
  uv_sem_post(&run->has_work);
  if (run->thread_count)
    uv_thread_join(&run->submitter);
  uv_mutex_lock(&run->lock);
  wait_until_idle(run);
  run->stopping = true;
  uv_mutex_unlock(&run->lock);
  for (uint32_t c = 0; c + 1 < run->thread_count; c++) {
    uv_sem_post(&run->channels[c].has_sent);
    uv_thread_join(&run->channels[c].watcher);
  }
  run->precompiler.stale = true;
  workers_destroy(run->precompiler.thread);
  weft_graph_destroy(run->precompiler.graph);
  workers_destroy(run->pipelines.compilers);
  depot_halt(&run->depot);
  workers_destroy(run->recorders);
}

static void release_gpu(weft_run *run) {
  for (uint64_t serial = run->retired + 1; serial <= run->submitted; serial++)
    edition_release(run, frame_at(run, serial)->edition);
  edition_release(run, run->shown.edition);
  edition_release(run, run->running);
  edition_release(run, run->latest);
  weft_run_prepare(run, NULL, 0, NULL);
  landings_free(&run->depot);
  gpu_screen_destroy(run->pacing.screen);
  pipelines_free(&run->pipelines);
  gpu_lanes_destroy(run->lanes);
  weft_device_destroy(run->device);
}

void weft_run_destroy(weft_run *run) {
  if (!run)
    return;
  stop_threads(run);
  if (gpu_is_idle(run))
    release_gpu(run);
  else
    gpu_device_abandon(run->device);
  depot_close(&run->depot);
  if (run->has_loop) {
    uv_close((uv_handle_t *)&run->news, NULL);
    uv_close((uv_handle_t *)&run->alarm, NULL);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    uv_loop_close(&run->loop);
  }
  for (int c = 0; c < CHANNEL_COUNT; c++)
    uv_sem_destroy(&run->channels[c].has_sent);
  uv_sem_destroy(&run->has_work);
  uv_sem_destroy(&run->has_level);
  uv_cond_destroy(&run->depot.progress);
  uv_mutex_destroy(&run->lock);
  weft_pacer_destroy(run->pacing.pacer);
  arena_free(&run->arena);
  free(run);
}
