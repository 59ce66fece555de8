#include "run/runner.h"

#include "base/clock.h"
#include "base/trace.h"
#include "feed/depot.h"
#include "run/dispatch.h"
#include "run/precompile.h"

#include <stdlib.h>

enum { USUAL_LOOKAHEAD = 10, MOST_LOOKAHEAD = 256 };

struct runner {
  arena arena;
  runner_desc desc;
  weft_device *device;
  gpu_lanes *lanes;
  workers *recorders;
  pipeline_store pipelines;
  depot *depot;
  groundwork_store *groundwork;
  precompiler *precompiler;
  flight *flight;
  pacing *pacing;
  watchers *watchers;
  dispatcher *dispatcher;
  tracer *tracer; /* NULL with no trace */

  /* Each holds a reference. */
  edition *latest;  /* of the next frame */
  edition *running; /* of the last submitted */
  frame last_retired;

  bool files_have_ended; /* once it has stopped: no load or save is stuck */
};

/* ---- Starting ---- */

static uint32_t lookahead_of(const weft_run_desc *settings) {
  if (!settings->lookahead)
    return USUAL_LOOKAHEAD;
  return (uint32_t)MIN(MAX(settings->lookahead, 0), MOST_LOOKAHEAD);
}

static weft_status start_depot(runner *runner, weft_error *error) {
  const weft_run_desc *settings = runner->desc.settings;
  depot_desc desc = {.devices = runner->desc.devices,
                     .device_count = settings->other_count + 1,
                     .place = runner->desc.place,
                     .first = runner->desc.first ? runner->desc.first->depot : NULL,
                     .monitor = runner->desc.monitor,
                     .fault = flight_fault(runner->flight),
                     .trace = settings->trace,
                     .level = settings->levels.io,
                     .slot_count = settings->frames_in_flight,
                     .lookahead = lookahead_of(settings),
                     .through_host = settings->through_host,
                     .decoder = settings->decoder,
                     .strict = settings->strict};
  return depot_create(&desc, &runner->depot, error);
}

static weft_status start_builders(runner *runner, weft_error *error) {
  const weft_run_desc *settings = runner->desc.settings;
  runner->groundwork =
      groundwork_store_create(&runner->arena, &runner->pipelines, runner->depot, settings->trace);
  if (settings->trace)
    runner->tracer = tracer_create(&runner->arena, settings->trace, runner->desc.monitor, runner->desc.place);
  if (runner->arena.failed)
    return fail_memory(error);
  runner->recorders = workers_create(settings->levels.record);
  runner->pipelines.compilers = workers_create(settings->levels.compile);
  runner->precompiler = precompiler_create(&runner->pipelines, runner->groundwork, settings->levels.compile);
  return runner->recorders && runner->pipelines.compilers && runner->precompiler ? WEFT_OK
                                                                                 : fail_threads(error);
}

static weft_status start_frame_threads(runner *runner, weft_error *error) {
  const weft_run_desc *settings = runner->desc.settings;
  TRY(watchers_create(settings, runner->flight, runner->lanes, &runner->watchers, error));
  dispatcher_desc desc = {.settings = settings,
                          .flight = runner->flight,
                          .lanes = runner->lanes,
                          .pacing = runner->pacing,
                          .watchers = runner->watchers};
  return dispatcher_create(&desc, &runner->dispatcher, error);
}

/* From here on a runner can be torn down, since it has a flight and a device. */
static runner *allocate(const runner_desc *desc) {
  runner *runner = calloc(1, sizeof *runner);
  if (!runner)
    return NULL;
  runner->flight =
      flight_create(&runner->arena, desc->monitor, desc->place, desc->settings->frames_in_flight);
  if (!runner->flight) {
    runner_free(runner);
    return NULL;
  }
  runner->desc = *desc;
  runner->device = gpu_device_retain(desc->devices[desc->place]);
  pipelines_init(&runner->pipelines, runner->device);
  return runner;
}

weft_status runner_create(const runner_desc *desc, runner **made, weft_error *error) {
  runner *runner = *made = allocate(desc);
  if (!runner)
    return fail_memory(error);
  TRY(gpu_device_check(runner->device, error));
  /* On one queue, a shuffled order of submission is the order of execution. */
  TRY(gpu_lanes_create(runner->device, desc->settings->shuffle, &runner->lanes, error));
  if (!desc->first && desc->settings->refresh > 0)
    TRY(pacing_create(desc->settings, runner->device, runner->flight, runner->lanes, &runner->pacing, error));
  TRY(start_depot(runner, error));
  TRY(start_builders(runner, error));
  return start_frame_threads(runner, error);
}

/* ---- Ending ---- */

void runner_close(runner *runner) {
  flight_close(runner->flight);
}

static void await_idle_gpu(const runner *runner) {
  monitor *monitor = runner->desc.monitor;
  double since = clock_seconds();
  monitor_lock(monitor);
  while (!flight_is_idle(runner->flight) && !weft_device_lost(runner->device)) {
    double patience = monitor_patience(monitor, since);
    if (patience <= 0)
      break;
    monitor_sleep_host(monitor, patience);
  }
  monitor_unlock(monitor);
}

/* Each of these gives work to those that are stopped after it. */
void runner_stop(runner *runner) {
  dispatcher_destroy(runner->dispatcher);
  await_idle_gpu(runner);
  watchers_destroy(runner->watchers);
  precompiler_destroy(runner->precompiler);
  workers_destroy(runner->pipelines.compilers);
  workers_destroy(runner->recorders);
  runner->files_have_ended = depot_halt(runner->depot);
}

/* A deal that timed out was never counted as sent, so only its fault tells of it. */
static bool has_hung(const runner *runner) {
  monitor_lock(runner->desc.monitor);
  bool hung = !flight_is_idle(runner->flight) || flight_fault(runner->flight)->error.code == WEFT_TIMEOUT;
  monitor_unlock(runner->desc.monitor);
  return hung;
}

static void release_gpu(runner *runner) {
  flight *flight = runner->flight;
  for (uint64_t serial = flight_retired(flight) + 1; serial <= flight_submitted(flight); serial++)
    edition_release(flight_frame(flight, serial)->edition);
  edition_release(runner->last_retired.edition);
  edition_release(runner->running);
  edition_release(runner->latest);
  if (runner->groundwork)
    groundwork_prepare(runner->groundwork, NULL, 0, NULL);
  if (runner->depot)
    landings_free(&runner->depot->landings);
  pipelines_free(&runner->pipelines);
  gpu_lanes_destroy(runner->lanes);
  weft_device_destroy(runner->device);
}

/* What a hung device or a stuck thread may be using is left alone. */
bool runner_release(runner *runner) {
  bool hung = has_hung(runner);
  pacing_destroy(runner->pacing, hung);
  if (hung)
    gpu_device_abandon(runner->device);
  else if (runner->files_have_ended)
    release_gpu(runner);
  return runner->files_have_ended && depot_destroy(runner->depot);
}

void runner_free(runner *runner) {
  arena_free(&runner->arena);
  free(runner);
}

/* ---- Its parts ---- */

weft_device *runner_device(const runner *runner) {
  return runner->device;
}

flight *runner_flight(const runner *runner) {
  return runner->flight;
}

const pacing *runner_pacing(const runner *runner) {
  return runner->pacing;
}

const weft_error *runner_warning(const runner *runner, uint32_t index) {
  return depot_warning_at(runner->depot, index);
}

weft_loader *runner_loader(const runner *runner) {
  return runner->depot->loader;
}

landing_list *runner_landings(const runner *runner) {
  return &runner->depot->landings;
}

void runner_add_stats(const runner *runner, weft_stats *stats) {
  stats->levels = (weft_levels){.submit = dispatcher_level(runner->dispatcher),
                                .record = workers_level(runner->recorders),
                                .io = workers_level(runner->depot->readers),
                                .compile = workers_level(runner->pipelines.compilers)};
  stats->pipelines += runner->pipelines.created;
  stats->pipeline_compiles += runner->pipelines.compiled;
}

/* ---- Graphs ---- */

edition *runner_latest(const runner *runner) {
  return runner->latest;
}

weft_status runner_make_edition(runner *runner, const device_share *share, edition **made,
                                weft_error *error) {
  const weft_run_desc *settings = runner->desc.settings;
  recording_desc desc = {.device = runner->device,
                         .lanes = runner->lanes,
                         .recorders = runner->recorders,
                         .trace = settings->trace,
                         .slot_count = settings->frames_in_flight,
                         .timing = settings->timing};
  return edition_create(&desc, runner->groundwork, share, runner->running, made, error);
}

void runner_adopt(runner *runner, edition *edition) {
  edition_release(runner->latest);
  runner->latest = edition;
  groundwork_make_current(edition_groundwork(edition));
}

weft_status runner_prepare(runner *runner, const device_share *shares, uint32_t count, weft_error *error) {
  return groundwork_prepare(runner->groundwork, shares, count, error);
}

bool runner_precompile(runner *runner, weft_graph *graph) {
  return precompiler_ask(runner->precompiler, graph);
}

/* ---- Frames ---- */

uint32_t runner_next_slot(const runner *runner) {
  return flight_slot(runner->flight, flight_submitted(runner->flight) + 1);
}

/* Under the lock, since a worker may end at once. */
static void begin_transfers(const runner *runner, const frame *frame) {
  transfer_frame begun = {.serial = frame->serial,
                          .slot = frame->slot->number,
                          .index = frame->index,
                          .settled = flight_settled(runner->flight)};
  FOR_EACH_HOST_STEP(each, &frame->tables->transfers) {
    if (frame->slot->skipped[each->index])
      transfer_skip(each->transfer, begun.slot);
    else
      transfer_begin(each->transfer, &begun);
  }
}

static void hand_over(runner *runner, frame *frame, double busy_since) {
  monitor *monitor = runner->desc.monitor;
  monitor_lock(monitor);
  begin_transfers(runner, frame);
  double now = monitor_note_progress(monitor);
  frame->cpu_seconds = now - frame->submitted_at;
  frame->pace.host_seconds = frame->serial > 1 ? now - busy_since : 0;
  flight_submit(runner->flight, frame);
  monitor_unlock(monitor);
  monitor_wake_submitter(monitor, runner->desc.place);
}

weft_status runner_check_variables(const runner *runner, weft_error *error) {
  return edition_check_variables(runner->latest, runner_device(runner), error);
}

void runner_submit(runner *runner, const frame_order *order) {
  double start = clock_seconds();
  frame frame = {.serial = flight_submitted(runner->flight) + 1,
                 .number = order->number,
                 .index = order->reading.index,
                 .desc = order->desc,
                 .submitted_at = start,
                 .released_at = start,
                 .pace = {.rate = order->reading.rate, .screen = runner->pacing ? order->screen : NULL}};
  edition_start_frame(runner->latest, &frame, runner_next_slot(runner), order->reading.clock);
  if (frame.first) {
    edition_release(runner->running);
    runner->running = edition_retain(runner->latest);
  }
  hand_over(runner, &frame, order->reading.busy_since);
  trace_work(runner->desc.settings->trace, "frame", "prepare", start, frame.index);
}

/* A landing whose pass is gone is dropped only after a frame of the latest graph, since an older frame may
 * still have that pass. The frame's reference to its edition passes to `last_retired`. */
void runner_retire(runner *runner) {
  frame *frame = flight_frame(runner->flight, flight_retired(runner->flight) + 1);
  const weft_graph *graph = frame->edition == runner->latest ? edition_graph(runner->latest) : NULL;
  frame->ended_at = MAX(frame->ended_at, runner->depot->saved_at[frame->slot->number]);
  edition_end_frame(frame->edition, frame, runner->tracer);
  landings_sweep(&runner->depot->landings, graph, frame->serial);
  monitor_lock(runner->desc.monitor);
  flight_retire(runner->flight);
  monitor_unlock(runner->desc.monitor);
  edition_release(runner->last_retired.edition);
  runner->last_retired = *frame;
}

const frame *runner_last_retired(const runner *runner) {
  return &runner->last_retired;
}
