/* Waits: none is in a cycle, events come before their waiters, and a gate holds up only what follows it. */
#include "plan/check/proof.h"

/* The batches of one channel, in order, and how many have been submitted. */
typedef struct queue {
  uint32_t *batches;
  uint32_t submitted;
  uint32_t gate; /* 1 + the latest-written gated pass that holds up the channel so far, or 0 */
} queue;

static const graph_pass *first_pass(const weft_plan *plan, uint32_t batch) {
  return plan->steps.items[plan->groups.items[plan->batches.items[batch].first_group].first_step].pass;
}

static weft_status fill_queues(proof *proof, queue *queues) {
  const weft_plan *plan = proof->plan;
  for (uint32_t i = 0; i < plan->batches.count; i++) {
    const plan_batch *batch = &plan->batches.items[i];
    if (batch->ordinal >= plan->batch_counts[batch->channel] ||
        queues[batch->channel].batches[batch->ordinal])
      return proof_fault(proof, first_pass(plan, i),
                         "the batch of \"%s\" has no place of its own on its channel",
                         first_pass(plan, i)->desc.name);
    queues[batch->channel].batches[batch->ordinal] = i + 1;
  }
  return WEFT_OK;
}

/* The batch at the head of a channel, or PLAN_NONE. */
static uint32_t head(const weft_plan *plan, const queue *queues, int channel) {
  const queue *own = &queues[channel];
  return own->submitted < plan->batch_counts[channel] ? own->batches[own->submitted] - 1 : PLAN_NONE;
}

/* A batch that `batch` waits for and that is not yet submitted, or PLAN_NONE. */
static uint32_t blocker(const weft_plan *plan, const queue *queues, uint32_t batch) {
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    uint32_t wait = plan->batches.items[batch].waits[channel];
    if (wait != PLAN_NONE && plan->batches.items[wait].ordinal >= queues[channel].submitted)
      return wait;
  }
  return PLAN_NONE;
}

static weft_status next_batch(const proof *proof, const queue *queues, uint32_t *next) {
  const weft_plan *plan = proof->plan;
  uint32_t stuck = PLAN_NONE;
  *next = PLAN_NONE;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
    uint32_t batch = head(plan, queues, channel);
    if (batch != PLAN_NONE && blocker(plan, queues, batch) == PLAN_NONE)
      *next = MIN(*next, batch);
    stuck = MIN(stuck, batch);
  }
  if (*next != PLAN_NONE)
    return WEFT_OK;
  return proof_fault(
      proof, first_pass(plan, stuck), "\"%s\" waits for \"%s\", which a cycle of waits holds up",
      first_pass(plan, stuck)->desc.name, first_pass(plan, blocker(plan, queues, stuck))->desc.name);
}

/* Sets gates[index] as queue.gate. The host holds a whole batch for any of its gates. */
static weft_status check_gates(const proof *proof, queue *own, uint32_t *gates, uint32_t index) {
  const weft_plan *plan = proof->plan;
  const plan_batch *batch = &plan->batches.items[index];
  uint32_t earliest = PLAN_NONE;
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    if (batch->waits[channel] != PLAN_NONE)
      own->gate = MAX(own->gate, gates[batch->waits[channel]]);
  for (uint32_t at = batch->first_group; at != PLAN_NONE; at = plan->groups.items[at].next) {
    const plan_step *steps = plan->steps.items + plan->groups.items[at].first_step;
    for (const plan_step *step = steps; step < steps + plan->groups.items[at].step_count; step++) {
      earliest = MIN(earliest, step->index);
      if (step->gated)
        own->gate = MAX(own->gate, step->index + 1);
    }
  }
  gates[index] = own->gate;
  if (!own->gate || earliest >= own->gate - 1)
    return WEFT_OK;
  const graph_pass *passes = proof->graph->passes.items;
  return proof_fault(proof, &passes[earliest],
                     "\"%s\" is held up by the later \"%s\", which waits for the host",
                     passes[earliest].desc.name, passes[own->gate - 1].desc.name);
}

/* The order found runs on a single queue with no batch ahead of one that it waits for, so it also runs
 * however the channels fold. Waits on the frame before point backwards, and close no cycle. */
weft_status waits_order_batches(proof *proof) {
  const weft_plan *plan = proof->plan;
  queue queues[CHANNEL_COUNT] = {0};
  for (int channel = 0; channel < CHANNEL_COUNT; channel++)
    queues[channel].batches = ARENA_NEW(&proof->arena, uint32_t, plan->batch_counts[channel]);
  uint32_t *gates = ARENA_NEW(&proof->arena, uint32_t, plan->batches.count);
  proof->order = ARENA_NEW(&proof->arena, uint32_t, plan->batches.count);
  if (proof->arena.failed)
    return fail_memory(proof->error);
  TRY(fill_queues(proof, queues));
  for (uint32_t i = 0; i < plan->batches.count; i++) {
    TRY(next_batch(proof, queues, &proof->order[i]));
    queue *own = &queues[plan->batches.items[proof->order[i]].channel];
    own->submitted++;
    TRY(check_gates(proof, own, gates, proof->order[i]));
  }
  return WEFT_OK;
}

static bool follows(const proof *proof, const plan_step *waiter, uint32_t signaller, uint32_t frame) {
  const timeline *line = &proof->lines[proof->channel];
  const plan_step *earlier = &proof->plan->steps.items[signaller];
  uint32_t time = proof->times[frame % 2][signaller];
  if (!time)
    return false;
  return line->heard[earlier->channel] >= time ||
         (earlier->channel == waiter->channel &&
          timeline_orders(line, points_of(step_stages(earlier)), time, points_of(step_stages(waiter))));
}

weft_status waits_check_events(proof *proof, const plan_step *step) {
  for (uint32_t i = 0; i < step->pass->desc.wait_count; i++) {
    weft_wait wait = step->pass->desc.waits[i];
    const graph_event *event = &proof->graph->events.items[wait.event.id - 1];
    if (wait_is_gate(proof->graph, wait) || wait.lag > proof->frame)
      continue;
    for (uint32_t j = 0; j < event->signallers.count; j++) {
      uint32_t signaller = event->signallers.items[j];
      if ((wait.lag || signaller < step->index) &&
          !follows(proof, step, proof->plan->step_of[signaller], proof->frame - wait.lag))
        return proof_fault(proof, step->pass,
                           "in frame %u \"%s\" may start before \"%s\" has signalled \"%s\"", proof->frame,
                           step->pass->desc.name, proof->graph->passes.items[signaller].desc.name,
                           event->desc.name);
    }
  }
  return WEFT_OK;
}
