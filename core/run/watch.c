#include "run/watch.h"

#include "base/clock.h"
#include "base/trace.h"

#include <stdlib.h>

/* How soon the watcher of a hung channel notices that the run is over. */
#define GLANCE_SECONDS 0.1

typedef struct watcher {
  watchers *all;
  int channel;
  uv_sem_t has_work;
  uv_thread_t thread;
} watcher;

struct watchers {
  const weft_run_desc *settings;
  flight *flight;
  const gpu_lanes *lanes;
  monitor *monitor;
  watcher of[CHANNEL_COUNT];
  int thread_count;
  bool stopping; /* under the lock */
};

void watchers_wake(watchers *watchers, int channel) {
  uv_sem_post(&watchers->of[channel].has_work);
}

static void finish_step(const watchers *watchers, const frame *frame, const host_step *step) {
  const weft_pass_desc *pass = &step->step->pass->desc;
  uint32_t place = flight_place(watchers->flight);
  for (uint32_t i = 0; i < pass->signal_count; i++)
    event_signal(frame->events->declared[pass->signals[i].id - 1], place, frame->number);
  if (pass->notify)
    monitor_wake_host(watchers->monitor);
  if (step->transfer)
    transfer_end(step->transfer, frame->slot->number);
}

/* A batch that has been sent may have waited for just the one that has finished. */
static void wake_the_busy(watchers *watchers) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight_done(watchers->flight, c) < flight_sent(watchers->flight, c))
      watchers_wake(watchers, c);
}

static void finish_batch(watchers *watchers, int channel) {
  flight *flight = watchers->flight;
  frame_batch batch = flight_running_batch(flight, channel);
  const host_steps *steps = batch_host_steps(batch);
  double now = monitor_note_progress(watchers->monitor);
  flight_note_done(flight, channel);
  batch.frame->ended_at = now;
  FOR_EACH_HOST_STEP(each, steps)
    finish_step(watchers, batch.frame, each);
  flight_settle(flight);
  wake_the_busy(watchers);
  if (flight_is_closing(flight))
    monitor_wake_host(watchers->monitor);
  trace_work(watchers->settings->trace, "complete", channel_name(channel), now, batch.frame->index);
}

/* These two let go of the lock meanwhile. */

static void await_work(watcher *watcher) {
  monitor_unlock(watcher->all->monitor);
  uv_sem_wait(&watcher->has_work);
  monitor_lock(watcher->all->monitor);
}

static weft_status watch_batch(const watcher *watcher, weft_error *error) {
  watchers *all = watcher->all;
  uint64_t value = flight_done(all->flight, watcher->channel) + 1;
  bool reached;
  monitor_unlock(all->monitor);
  weft_status status = gpu_lanes_wait(all->lanes, watcher->channel, value, GLANCE_SECONDS, &reached, error);
  monitor_lock(all->monitor);
  if (reached)
    finish_batch(all, watcher->channel);
  return status;
}

/* A batch is watched only after those that it waits for, so that the host learns of work in an order in which
 * it can have happened. The validation layer relies on that too. */
static void watch_channel(void *argument) {
  watcher *watcher = argument;
  const watchers *all = watcher->all;
  weft_status status = WEFT_OK;
  weft_error error;
  priority_take(0, all->settings->levels.submit);
  trace_thread(all->settings->trace, "watch");
  monitor_lock(all->monitor);
  while (!all->stopping && status == WEFT_OK) {
    if (flight_is_running(all->flight, watcher->channel))
      status = watch_batch(watcher, &error);
    else
      await_work(watcher);
  }
  monitor_unlock(all->monitor);
  if (status != WEFT_OK)
    flight_fail(all->flight, &error);
}

weft_status watchers_create(const weft_run_desc *settings, flight *flight, const gpu_lanes *lanes,
                            watchers **made, weft_error *error) {
  watchers *watchers = *made = calloc(1, sizeof *watchers);
  if (!watchers)
    return fail_memory(error);
  watchers->settings = settings;
  watchers->flight = flight;
  watchers->lanes = lanes;
  watchers->monitor = flight_monitor(flight);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    watchers->of[c] = (watcher){.all = watchers, .channel = c};
    uv_sem_init(&watchers->of[c].has_work, 0);
  }
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    if (uv_thread_create(&watchers->of[c].thread, watch_channel, &watchers->of[c]) != 0)
      return fail_threads(error);
    watchers->thread_count++;
  }
  return WEFT_OK;
}

void watchers_destroy(watchers *watchers) {
  if (!watchers)
    return;
  monitor_lock(watchers->monitor);
  watchers->stopping = true;
  monitor_unlock(watchers->monitor);
  for (int c = 0; c < watchers->thread_count; c++) {
    watchers_wake(watchers, c);
    uv_thread_join(&watchers->of[c].thread);
  }
  for (int c = 0; c < CHANNEL_COUNT; c++)
    uv_sem_destroy(&watchers->of[c].has_work);
  free(watchers);
}
