#include "run/batch.h"

frame_batch batch_signalling(frame *frame, int channel, uint64_t value) {
  if (value <= frame->base[channel])
    return (frame_batch){frame, PLAN_NONE};
  return (frame_batch){frame, frame->tables->batches_of[channel][value - frame->base[channel] - 1]};
}

const host_steps *batch_host_steps(frame_batch batch) {
  static const host_steps none;
  return batch.index == PLAN_NONE ? &none : &batch.frame->tables->in_batch[batch.index];
}

/* A plan knows only its own frames. So the fills wait for all that earlier plans have left on the other
 * channels, and each channel's first batch after them waits for the fills. */
static uint64_t wait_on(frame_batch batch, int channel) {
  const frame *frame = batch.frame;
  const weft_plan *plan = frame->tables->plan;
  uint64_t base = frame->base[channel];
  if (batch.index == PLAN_NONE)
    return channel == CHANNEL_RENDER ? 0 : base;
  const plan_batch *planned = &plan->batches.items[batch.index];
  if (planned->waits[channel] != PLAN_NONE)
    return base + plan->batches.items[planned->waits[channel]].ordinal + 1;
  if (frame->first)
    return channel == CHANNEL_RENDER && planned->channel != channel && !planned->ordinal ? base : 0;
  if (planned->waits_previous[channel] == PLAN_NONE)
    return 0;
  uint64_t previous_base = base - plan->batch_counts[channel];
  return previous_base + plan->batches.items[planned->waits_previous[channel]].ordinal + 1;
}

void batch_waits(frame_batch batch, uint64_t waits[CHANNEL_COUNT]) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    waits[c] = wait_on(batch, c);
}

static gate step_gate(const frame *frame, const host_step *step) {
  const weft_pass_desc *pass = &step->step->pass->desc;
  for (uint32_t i = 0; i < pass->wait_count; i++) {
    weft_wait wait = pass->waits[i];
    const run_event *event = frame->events->declared[wait.event.id - 1];
    if (wait_is_gate(frame->tables->plan->graph, wait) && frame->number > wait.lag &&
        event_value(event) < frame->number - wait.lag)
      return (gate){step, event, frame->number - wait.lag};
  }
  if (step->transfer && transfer_is_waiting(step->transfer, frame->slot->number))
    return (gate){.step = step};
  return (gate){0};
}

gate batch_gate(frame_batch batch) {
  const host_steps *steps = batch_host_steps(batch);
  FOR_EACH_HOST_STEP(each, steps) {
    gate gate = step_gate(batch.frame, each);
    if (gate.step)
      return gate;
  }
  return (gate){0};
}
