/* Starting and ending one device's part of a run. */
#include "run/run.h"

#include "feed/landing.h"
#include <math.h>
#include <stdlib.h>

/* What a run that has timed out still gives its device, before it is taken for hung. */
#define GRACE_SECONDS 1.0

static weft_status start_depot(runner *run, weft_error *error) {
  depot *depot = &run->depot;
  depot->device = run->device;
  depot->lock = &run->team->lock;
  depot->slot_count = run->desc.frames_in_flight;
  depot->lookahead = run->desc.lookahead ? (uint32_t)MIN(MAX(run->desc.lookahead, 0), MOST_LOOKAHEAD) : 10;
  depot->trace = run->desc.trace;
  depot->listener = note_file;
  depot->context = run;
  depot->peers = run->team->depots;
  depot->peer_count = run->desc.other_count + 1;
  depot->place = run->place;
  depot->through_host = run->desc.through_host;
  TRY(depot_open(depot, run->desc.levels.io, error));
  loader_route(depot->loader, route_batch, run);
  return WEFT_OK;
}

static weft_status start_threads(runner *run, weft_error *error) {
  run->recorders = workers_create(run->desc.levels.record);
  run->pipelines.compilers = workers_create(run->desc.levels.compile);
  run->precompiler.thread = workers_create(run->desc.levels.compile);
  bool started = run->recorders && run->pipelines.compilers && run->precompiler.thread &&
                 uv_thread_create(&run->submitter, dispatch_batches, run) == 0;
  run->thread_count = started;
  if (started) {
    uv_sem_wait(&run->has_level);
    run->team->stats.summary.levels.compile = workers_level(run->pipelines.compilers);
    run->team->stats.summary.levels.io = workers_level(run->depot.readers);
    run->team->stats.summary.levels.record = workers_level(run->recorders);
  }
  for (channel *channel = run->channels; started && channel < run->channels + CHANNEL_COUNT; channel++) {
    started = uv_thread_create(&channel->watcher, watch_channel, channel) == 0;
    run->thread_count += started;
  }
  return started ? WEFT_OK : fail(error, WEFT_LIMIT, NOWHERE, "the system has no threads to spare for a run");
}

weft_status runner_create(weft_run *team, weft_device *device, weft_error *error) {
  runner *run = calloc(1, sizeof *run);
  if (!run)
    return fail_memory(error);
  run->team = team;
  run->place = team->count++;
  team->runners[run->place] = run;
  team->depots[run->place] = &run->depot;
  run->desc = team->desc;
  run->desc.refresh = run->place ? 0 : run->desc.refresh;
  run->device = gpu_device_retain(device);
  pipelines_init(&run->pipelines, device);
  run->fault_serial = UINT64_MAX;
  uv_cond_init(&run->depot.progress);
  uv_sem_init(&run->has_level, 0);
  uv_sem_init(&run->has_work, 0);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    run->channels[c].run = run;
    uv_sem_init(&run->channels[c].has_sent, 0);
  }
  TRY(gpu_device_check(device, error));
  /* On one queue, a shuffled order of submission is the order of execution. */
  TRY(gpu_lanes_create(device, run->desc.shuffle, &run->lanes, error));
  TRY(paced_start(run, error));
  TRY(start_depot(run, error));
  return start_threads(run, error);
}

static bool gpu_is_idle(const runner *run) {
  bool idle = true;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    idle &= run->channels[c].done == run->channels[c].sent;
  return idle;
}

static void wait_until_idle(runner *run) {
  double grace = clock_seconds() + GRACE_SECONDS;
  while (!gpu_is_idle(run) && !weft_device_lost(run->device)) {
    double deadline = fmax(grace, run->team->progress_at + run->desc.timeout);
    if (clock_seconds() >= deadline)
      return;
    await_news(run->team, deadline);
  }
}

void runner_stop(runner *run) {
  run->closing = true;
  uv_sem_post(&run->has_work);
  if (run->thread_count)
    uv_thread_join(&run->submitter);
  uv_mutex_lock(&run->team->lock);
  wait_until_idle(run);
  run->stopping = true;
  uv_mutex_unlock(&run->team->lock);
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

static void release_gpu(runner *run) {
  for (uint64_t serial = run->retired + 1; serial <= run->submitted; serial++)
    edition_release(run, frame_at(run, serial)->edition);
  edition_release(run, run->shown.edition);
  edition_release(run, run->running);
  edition_release(run, run->latest);
  groundwork_prepare(run, NULL, 0, NULL);
  landings_free(&run->depot);
  gpu_screen_destroy(run->pacing.screen);
  pipelines_free(&run->pipelines);
  gpu_lanes_destroy(run->lanes);
  weft_device_destroy(run->device);
}

/* What a hung device may be using is left alone. */
void runner_release(runner *run) {
  if (gpu_is_idle(run) && run->fault.code != WEFT_TIMEOUT)
    release_gpu(run);
  else
    gpu_device_abandon(run->device);
  depot_close(&run->depot);
}

void runner_free(runner *run) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    uv_sem_destroy(&run->channels[c].has_sent);
  uv_sem_destroy(&run->has_work);
  uv_sem_destroy(&run->has_level);
  uv_cond_destroy(&run->depot.progress);
  weft_pacer_destroy(run->pacing.pacer);
  arena_free(&run->arena);
  free(run);
}
