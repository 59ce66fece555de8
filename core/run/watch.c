/* What follows when a batch or a file is done: events rise, saves start and the host hears of it. */
#include "run/run.h"

/* How soon a watcher of a hung channel notices that the run is over. */
#define GLANCE_SECONDS 0.1

void note_progress(runner *run) {
  run->team->progress_at = clock_seconds();
}

void note_fault(runner *run, uint64_t serial, const weft_error *error) {
  if (serial < run->fault_serial) {
    run->fault = *error;
    run->fault_serial = serial;
  }
  uv_async_send(&run->team->news);
}

void settle_frames(runner *run) {
  while (run->settled < run->submitted) {
    const frame *frame = frame_at(run, run->settled + 1);
    for (uint32_t i = 0; i < frame->edition->unsignalled.count; i++)
      event_signal(run, frame->edition->unsignalled.items[i], frame->number);
    for (int c = 0; c < CHANNEL_COUNT; c++)
      if (run->channels[c].done < frame_end(frame, c))
        return;
    run->settled++;
    uv_async_send(&run->team->news);
  }
}

static void finish_step(runner *run, frame *frame, uint32_t index) {
  const edition *edition = frame->edition;
  const graph_pass *pass = edition->plan->steps.items[index].pass;
  for (uint32_t i = 0; i < pass->desc.signal_count; i++)
    event_signal(run, edition->events[pass->desc.signals[i].id - 1], frame->number);
  if (pass->desc.notify)
    uv_async_send(&run->team->news);
  feed_buffer *buffer = feed_buffer_of(edition->feed, index, slot_number(run, frame->serial));
  if (buffer && buffer->serial)
    feed_end(buffer);
}

static void finish_batch(runner *run, channel *channel) {
  batch_place place = batch_at(run, (int)(channel - run->channels), ++channel->done);
  const edition *edition = place.frame->edition;
  int64_t index = place.frame->index;
  double start = clock_seconds();
  note_progress(run);
  place.frame->ended_at = run->team->progress_at;
  for (uint32_t i = 0; place.batch != PLAN_NONE && i < edition->watched[place.batch].count; i++)
    finish_step(run, place.frame, edition->watched[place.batch].items[i]);
  settle_frames(run);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (run->channels[c].done < run->channels[c].sent)
      uv_sem_post(&run->channels[c].has_sent);
  if (run->closing)
    uv_async_send(&run->team->news);
  trace_work(run->desc.trace, "complete", channel_name((int)(channel - run->channels)), start, index);
}

bool batch_may_run(runner *run, int channel) {
  if (run->channels[channel].done == run->channels[channel].sent)
    return false;
  uint64_t waits[CHANNEL_COUNT];
  batch_waits(batch_at(run, channel, run->channels[channel].done + 1), waits);
  bool free = true;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    free &= waits[c] <= run->channels[c].done;
  return free;
}

/* A batch is watched only after those that it waits for, so that the host learns of work in an order in which
 * it can have happened. The validation layer relies on that too. */
void watch_channel(void *argument) {
  channel *channel = argument;
  runner *run = channel->run;
  weft_status status = WEFT_OK;
  weft_error error;
  priority_take(0, run->desc.levels.submit);
  trace_thread(run->desc.trace, "watch");
  uv_mutex_lock(&run->team->lock);
  while (!run->stopping && status == WEFT_OK) {
    if (!batch_may_run(run, (int)(channel - run->channels))) {
      uv_mutex_unlock(&run->team->lock);
      uv_sem_wait(&channel->has_sent);
      uv_mutex_lock(&run->team->lock);
      continue;
    }
    uint64_t next = channel->done + 1;
    bool reached;
    uv_mutex_unlock(&run->team->lock);
    status =
        gpu_lanes_wait(run->lanes, (int)(channel - run->channels), next, GLANCE_SECONDS, &reached, &error);
    uv_mutex_lock(&run->team->lock);
    if (reached)
      finish_batch(run, channel);
  }
  if (status != WEFT_OK)
    note_fault(run, 0, &error);
  uv_mutex_unlock(&run->team->lock);
}

void note_file(void *context, uint64_t serial, const weft_error *error) {
  runner *run = context;
  note_progress(run);
  if (error)
    note_fault(run, serial, error);
  else if (serial)
    frame_at(run, serial)->ended_at = run->team->progress_at;
  FOR_EACH_RUNNER(each, run->team)
    uv_sem_post(&each->has_work);
  uv_async_send(&run->team->news);
}
