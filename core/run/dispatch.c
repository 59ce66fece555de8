/* The submit thread. A batch stays on the host until its gates are open and the batches that it waits for
 * are submitted, so the GPU never holds work that may not finish. */
#include "run/run.h"

#include "base/hash.h"

/* A shuffled run gives the host this long to submit another frame, so that frames interleave too. */
#define LINGER_SECONDS 0.001

static batch_place batch_after(runner *run, uint64_t passed, int channel, uint64_t value) {
  for (uint64_t serial = passed + 1; serial <= run->submitted; serial++) {
    frame *frame = frame_at(run, serial);
    if (value <= frame->base[channel])
      return (batch_place){frame, PLAN_NONE};
    if (value <= frame_end(frame, channel))
      return (batch_place){frame, frame->edition->batches_of[channel][value - frame->base[channel] - 1]};
  }
  return (batch_place){0};
}

batch_place batch_at(runner *run, int channel, uint64_t value) {
  return batch_after(run, run->retired, channel, value);
}

void batch_waits(batch_place place, uint64_t waits[CHANNEL_COUNT]) {
  const frame *frame = place.frame;
  const weft_plan *plan = frame->edition->plan;
  const plan_batch *batch = place.batch == PLAN_NONE ? NULL : &plan->batches.items[place.batch];
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    waits[c] = 0;
    if (!batch)
      waits[c] = c == CHANNEL_RENDER ? 0 : frame->base[c];
    else if (batch->waits[c] != PLAN_NONE)
      waits[c] = frame->base[c] + plan->batches.items[batch->waits[c]].ordinal + 1;
    else if (frame->first && c == CHANNEL_RENDER && batch->channel != c && !batch->ordinal)
      waits[c] = frame->base[c];
    else if (!frame->first && batch->waits_previous[c] != PLAN_NONE)
      waits[c] =
          frame->base[c] - plan->batch_counts[c] + plan->batches.items[batch->waits_previous[c]].ordinal + 1;
  }
}

gate batch_gate(const runner *run, batch_place place) {
  const edition *edition = place.frame->edition;
  uint64_t serial = place.frame->serial, number = place.frame->number;
  for (uint32_t i = 0; place.batch != PLAN_NONE && i < edition->watched[place.batch].count; i++) {
    uint32_t index = edition->watched[place.batch].items[i];
    const plan_step *step = &edition->plan->steps.items[index];
    for (uint32_t j = 0; j < step->pass->desc.wait_count; j++) {
      const weft_wait *wait = &step->pass->desc.waits[j];
      if (wait_is_gate(edition->plan->graph, *wait) && number > wait->lag &&
          edition->events[wait->event.id - 1]->value < number - wait->lag)
        return (gate){step, wait};
    }
    if (feed_is_waiting(feed_buffer_of(edition->feed, index, slot_number(run, serial))))
      return (gate){step, NULL};
  }
  return (gate){0};
}

typedef struct candidate {
  batch_place place;
  gpu_submission submission;
  uint64_t rank; /* the lowest goes first */
} candidate;

static bool find_candidate(runner *run, int channel, candidate *found) {
  uint64_t value = run->channels[channel].sent + 1;
  batch_place place = batch_after(run, run->dispatched, channel, value);
  const frame *frame = place.frame;
  /* A file's fault is noted before its gate opens, so the gate is looked at first. */
  if (!frame || batch_gate(run, place).step || (run->closing && frame->serial > run->started) ||
      frame->serial >= run->fault_serial || frame->serial > run->pacing.released)
    return false;
  bool fills = place.batch == PLAN_NONE;
  *found = (candidate){place,
                       {.commands = fills ? frame->edition->fills : frame->commands,
                        .batch = fills ? 0 : place.batch,
                        .skipped = frame->slot->skipped,
                        .patches = frame->slot->patches,
                        .channel = channel,
                        .signal = value,
                        .timeout = run->desc.timeout},
                       frame->serial << 32 | (uint32_t)(place.batch + 1)};
  batch_waits(place, found->submission.waits);
  bool ready = true;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    ready &= found->submission.waits[c] <= run->channels[c].sent;
    if (run->desc.shuffle)
      found->rank = HASH(run->desc.seed, found->rank, run->channels[c].sent);
  }
  return ready;
}

static bool choose(runner *run, candidate *chosen) {
  bool any = false;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    candidate other;
    if (find_candidate(run, c, &other) && (!any || other.rank < chosen->rank)) {
      *chosen = other;
      any = true;
    }
  }
  return any;
}

void dispatch_fail(runner *run, const weft_error *error) {
  uv_mutex_lock(&run->team->lock);
  note_fault(run, 0, error);
  uv_mutex_unlock(&run->team->lock);
}

static bool would_be_sent(const runner *run, const frame *frame, int channel) {
  bool sent = true;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    sent &= run->channels[c].sent + (c == channel) >= frame_end(frame, c);
  return sent;
}

static void gather_patches(const runner *run, batch_place place) {
  const edition *edition = place.frame->edition;
  for (uint32_t i = 0; place.batch != PLAN_NONE && i < edition->watched[place.batch].count; i++) {
    uint32_t step = edition->watched[place.batch].items[i];
    feed_buffer *buffer = feed_buffer_of(edition->feed, step, slot_number(run, place.frame->serial));
    if (buffer && buffer->serial && pass_is_patched(buffer->pass))
      place.frame->slot->patches[step] = feed_patches(buffer);
  }
}

/* The host may reuse a frame as soon as all its batches count as sent, so that comes last. */
static void send_batch(runner *run, const candidate *chosen) {
  frame *frame = chosen->place.frame;
  int channel = chosen->submission.channel;
  weft_error error;
  run->started = MAX(run->started, frame->serial);
  double start = clock_seconds();
  gather_patches(run, chosen->place);
  if (gpu_lanes_submit(run->lanes, &chosen->submission, &error) != WEFT_OK) {
    dispatch_fail(run, &error);
    return;
  }
  frame->cpu_seconds += clock_seconds() - start;
  trace_work(run->desc.trace, "submit", channel_name(channel), start, frame->index);
  while (run->dispatched < run->submitted && would_be_sent(run, frame_at(run, run->dispatched + 1), channel))
    run->dispatched++;
  run->channels[channel].sent++;
  uv_sem_post(&run->channels[channel].has_sent);
}

void dispatch_batches(void *argument) {
  runner *run = argument;
  run->team->stats.summary.levels.submit = priority_take_punctual(run->desc.levels.submit);
  trace_thread(run->desc.trace, "submit");
  uv_sem_post(&run->has_level);
  for (uint64_t lingered = 0;;) {
    candidate chosen;
    while (uv_sem_trywait(&run->has_work) == 0)
      continue;
    bool closing = run->closing;
    if (run->desc.shuffle && lingered != run->submitted) {
      lingered = run->submitted;
      clock_await(&run->has_work, LINGER_SECONDS);
    } else if (choose(run, &chosen)) {
      send_batch(run, &chosen);
    } else if (closing) {
      return;
    } else {
      double seconds = paced_advance(run);
      if (seconds > 0)
        clock_await(&run->has_work, seconds);
    }
  }
}
