#include "run/dispatch.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/trace.h"

#include <stdlib.h>

/* When it shuffles, the thread waits this long for another frame, so that frames interleave too. */
#define LINGER_SECONDS 0.001

struct dispatcher {
  dispatcher_desc desc;
  monitor *monitor;
  uint32_t place;
  uv_thread_t thread;
  uv_sem_t has_level;
  weft_level level;

  /* Serials. */
  uint64_t started;    /* of the last frame with a batch sent */
  uint64_t dispatched; /* of the last with all of them sent, which the host may have reused since */
  uint64_t lingered;   /* of the last after which it has waited for more */
};

typedef struct candidate {
  frame_batch batch;
  int channel;
  uint64_t value; /* that it signals */
  uint64_t waits[CHANNEL_COUNT];
  uint64_t rank; /* the lowest goes first */
} candidate;

/* A file's fault is noted before its gate opens, so the gate is looked at first. */
static bool may_send(const dispatcher *dispatcher, frame_batch batch) {
  flight *flight = dispatcher->desc.flight;
  uint64_t serial = batch.frame->serial;
  if (batch_gate(batch).step)
    return false;
  if (flight_is_closing(flight) && serial > dispatcher->started)
    return false;
  return serial < flight_fault(flight)->serial && pacing_has_released(dispatcher->desc.pacing, serial);
}

/* The plan's order, with the fills first. A shuffle hashes that with how far each channel has come, so that a
 * batch which has lost once may win the next time. */
static uint64_t rank_of(const dispatcher *dispatcher, frame_batch batch) {
  uint64_t rank = batch.frame->serial << 32 | (uint32_t)(batch.index + 1);
  for (int c = 0; dispatcher->desc.settings->shuffle && c < CHANNEL_COUNT; c++)
    rank = HASH(dispatcher->desc.settings->seed, rank, flight_sent(dispatcher->desc.flight, c));
  return rank;
}

/* Finds the channel's next batch, and says whether it is ready to go. */
static bool find_candidate(const dispatcher *dispatcher, int channel, candidate *found) {
  flight *flight = dispatcher->desc.flight;
  found->channel = channel;
  found->value = flight_sent(flight, channel) + 1;
  found->batch = flight_batch(flight, dispatcher->dispatched, channel, found->value);
  if (!found->batch.frame || !may_send(dispatcher, found->batch))
    return false;
  batch_waits(found->batch, found->waits);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (found->waits[c] > flight_sent(flight, c))
      return false;
  found->rank = rank_of(dispatcher, found->batch);
  return true;
}

static bool choose(const dispatcher *dispatcher, candidate *chosen) {
  bool any = false;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    candidate other;
    if (find_candidate(dispatcher, c, &other) && (!any || other.rank < chosen->rank)) {
      *chosen = other;
      any = true;
    }
  }
  return any;
}

static void gather_patches(frame_batch batch) {
  frame_slot *slot = batch.frame->slot;
  const host_steps *steps = batch_host_steps(batch);
  FOR_EACH_HOST_STEP(each, steps)
    if (each->transfer)
      slot->patches[each->index] = transfer_patch(each->transfer, slot->number);
}

static weft_status submit(const dispatcher *dispatcher, const candidate *chosen, weft_error *error) {
  const frame *frame = chosen->batch.frame;
  bool fills = chosen->batch.index == PLAN_NONE;
  gpu_submission submission = {.commands = fills ? frame->fills : frame->commands,
                               .batch = fills ? 0 : chosen->batch.index,
                               .skipped = frame->slot->skipped,
                               .patches = frame->slot->patches,
                               .channel = chosen->channel,
                               .signal = chosen->value,
                               .timeout = monitor_timeout(dispatcher->monitor)};
  memcpy(submission.waits, chosen->waits, sizeof submission.waits);
  gather_patches(chosen->batch);
  return gpu_lanes_submit(dispatcher->desc.lanes, &submission, error);
}

/* Whether the frame is all sent, counting one more batch on `channel`. */
static bool would_be_sent(const flight *flight, const frame *frame, int channel) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight_sent(flight, c) + (c == channel) < frame->end[c])
      return false;
  return true;
}

/* The host may reuse a frame as soon as all its batches count as sent, so that comes last. */
static void count_as_sent(dispatcher *dispatcher, int channel) {
  flight *flight = dispatcher->desc.flight;
  while (dispatcher->dispatched < flight_submitted(flight) &&
         would_be_sent(flight, flight_frame(flight, dispatcher->dispatched + 1), channel))
    dispatcher->dispatched++;
  flight_note_sent(flight, channel);
  watchers_wake(dispatcher->desc.watchers, channel);
}

static void send_batch(dispatcher *dispatcher, const candidate *chosen) {
  frame *frame = chosen->batch.frame;
  weft_error error;
  dispatcher->started = MAX(dispatcher->started, frame->serial);
  double start = clock_seconds();
  if (submit(dispatcher, chosen, &error) != WEFT_OK) {
    flight_fail(dispatcher->desc.flight, &error);
    return;
  }
  frame->cpu_seconds += clock_seconds() - start;
  trace_work(dispatcher->desc.settings->trace, "submit", channel_name(chosen->channel), start, frame->index);
  count_as_sent(dispatcher, chosen->channel);
}

/* Does one thing, or sleeps. False when the thread is to end. `closing` is read before the batches are looked
 * at, so the thread never ends on the strength of an earlier look. */
static bool take_step(dispatcher *dispatcher) {
  const flight *flight = dispatcher->desc.flight;
  candidate chosen;
  monitor_forget_wakes(dispatcher->monitor, dispatcher->place);
  bool closing = flight_is_closing(flight);
  if (dispatcher->desc.settings->shuffle && dispatcher->lingered != flight_submitted(flight)) {
    dispatcher->lingered = flight_submitted(flight);
    monitor_sleep_submitter(dispatcher->monitor, dispatcher->place, LINGER_SECONDS);
  } else if (choose(dispatcher, &chosen)) {
    send_batch(dispatcher, &chosen);
  } else if (closing) {
    return false;
  } else {
    double seconds = pacing_advance(dispatcher->desc.pacing);
    if (seconds > 0)
      monitor_sleep_submitter(dispatcher->monitor, dispatcher->place, seconds);
  }
  return true;
}

static void dispatch_batches(void *argument) {
  dispatcher *dispatcher = argument;
  dispatcher->level = priority_take_punctual(dispatcher->desc.settings->levels.submit);
  trace_thread(dispatcher->desc.settings->trace, "submit");
  uv_sem_post(&dispatcher->has_level);
  while (take_step(dispatcher))
    continue;
}

static void free_dispatcher(dispatcher *dispatcher) {
  uv_sem_destroy(&dispatcher->has_level);
  free(dispatcher);
}

weft_status dispatcher_create(const dispatcher_desc *desc, dispatcher **made, weft_error *error) {
  dispatcher *dispatcher = calloc(1, sizeof *dispatcher);
  *made = NULL;
  if (!dispatcher)
    return fail_memory(error);
  dispatcher->desc = *desc;
  dispatcher->monitor = flight_monitor(desc->flight);
  dispatcher->place = flight_place(desc->flight);
  uv_sem_init(&dispatcher->has_level, 0);
  if (uv_thread_create(&dispatcher->thread, dispatch_batches, dispatcher) != 0) {
    free_dispatcher(dispatcher);
    return fail_threads(error);
  }
  uv_sem_wait(&dispatcher->has_level);
  *made = dispatcher;
  return WEFT_OK;
}

weft_level dispatcher_level(const dispatcher *dispatcher) {
  return dispatcher->level;
}

void dispatcher_destroy(dispatcher *dispatcher) {
  if (!dispatcher)
    return;
  monitor_wake_submitter(dispatcher->monitor, dispatcher->place);
  uv_thread_join(&dispatcher->thread);
  free_dispatcher(dispatcher);
}
