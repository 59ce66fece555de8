#include "run/stall.h"

#include <stdio.h>

static frame *oldest_frame(flight *flight) {
  return flight_frame(flight, flight_retired(flight) + 1);
}

static double timeout_of(const flight *flight) {
  return monitor_timeout(flight_monitor(flight));
}

/* A batch that waits for nothing more, and still has not finished. */
static frame_batch find_hung(flight *flight) {
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    frame_batch batch = flight_running_batch(flight, c);
    if (flight_is_running(flight, c) && batch.index != PLAN_NONE)
      return batch;
  }
  return (frame_batch){0};
}

/* The GPU tells only of whole batches, so the blame goes to the dearest shader among those of this one. */
static weft_status explain_hang(frame_batch batch, double timeout, weft_error *error) {
  const weft_plan *plan = batch.frame->tables->plan;
  const plan_group *first = &plan->groups.items[plan->batches.items[batch.index].first_group];
  const plan_step *blamed = &plan->steps.items[first->first_step];
  uint32_t count = 0;
  for (const plan_step *step = blamed; step < plan->steps.items + plan->steps.count; step++) {
    if (plan->groups.items[step->group].batch != batch.index)
      continue;
    count++;
    if (pass_has_shader(step->pass) && (!pass_has_shader(blamed->pass) || step->cost_ms > blamed->cost_ms))
      blamed = step;
  }
  char others[64] = "";
  if (count > 1)
    snprintf(others, sizeof others, ", or one of the %u submitted with it,", count - 1);
  return fail(
      error, WEFT_TIMEOUT, blamed->pass->desc.origin,
      "pass \"%s\"%s has not finished on the GPU after %g s; look for an endless loop, or raise the timeout",
      blamed->pass->desc.name, others, timeout);
}

static weft_status explain_gate(gate gate, double timeout, weft_error *error) {
  const weft_pass_desc *pass = &gate.step->step->pass->desc;
  if (!gate.event)
    return transfer_explain_wait(gate.step->transfer, error);
  return fail(
      error, WEFT_TIMEOUT, pass->origin,
      "pass \"%s\" has waited %g s for the event \"%s\" to reach %llu, and it is at %llu; signal it, or "
      "raise the timeout",
      pass->name, timeout, event_name(gate.event), (unsigned long long)gate.value,
      (unsigned long long)event_value(gate.event));
}

/* That of the channel's next batch to be sent, if it is the oldest frame's. */
static gate gate_on(flight *flight, int channel) {
  frame_batch batch = flight_batch(flight, flight_retired(flight), channel, flight_sent(flight, channel) + 1);
  return batch.frame == oldest_frame(flight) ? batch_gate(batch) : (gate){0};
}

weft_status explain_pass(flight *flight, weft_error *error) {
  frame_batch hung = find_hung(flight);
  if (hung.frame)
    return explain_hang(hung, timeout_of(flight), error);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    gate gate = gate_on(flight, c);
    if (gate.step)
      TRY(explain_gate(gate, timeout_of(flight), error));
  }
  return WEFT_OK;
}

weft_status explain_orphan(flight *flight, weft_error *error) {
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    gate gate = gate_on(flight, c);
    if (!gate.event || !event_is_orphan(gate.event, gate.value))
      continue;
    const weft_pass_desc *pass = &gate.step->step->pass->desc;
    return fail(error, WEFT_IO, pass->origin,
                "pass \"%s\" waits for the event \"%s\" to reach %llu, but the process that signalled it "
                "has ended, at %llu",
                pass->name, event_name(gate.event), (unsigned long long)gate.value,
                (unsigned long long)event_value(gate.event));
  }
  return WEFT_OK;
}

weft_status explain_frame(flight *flight, weft_error *error) {
  const frame *oldest = oldest_frame(flight);
  const char *awaited = flight_settled(flight) >= oldest->serial ? "its files to be written" : "the device";
  return fail(error, WEFT_TIMEOUT, oldest->tables->plan->graph->origin, "frame %lld has waited %g s for %s",
              (long long)oldest->index, timeout_of(flight), awaited);
}
