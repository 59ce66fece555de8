/* Saying why a run has stopped making progress. */
#include "run/run.h"

#include "io/shared_event.h"
#include <stdio.h>

/* A submitted batch that waits for nothing more and still has not finished. */
static batch_place find_hung(runner *run) {
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    batch_place place = batch_at(run, c, run->channels[c].done + 1);
    if (batch_may_run(run, c) && place.batch != PLAN_NONE)
      return place;
  }
  return (batch_place){0};
}

/* The GPU tells only of whole batches, so the blame goes to the dearest shader among those of this one. */
static weft_status explain_hang(const runner *run, batch_place place, weft_error *error) {
  const weft_plan *plan = place.frame->edition->plan;
  const plan_group *first = &plan->groups.items[plan->batches.items[place.batch].first_group];
  const plan_step *blamed = &plan->steps.items[first->first_step];
  uint32_t count = 0;
  for (const plan_step *step = blamed; step < plan->steps.items + plan->steps.count; step++) {
    if (plan->groups.items[step->group].batch != place.batch)
      continue;
    count++;
    if (step->pass->program && (!blamed->pass->program || step->cost_ms > blamed->cost_ms))
      blamed = step;
  }
  char others[64] = "";
  if (count > 1)
    snprintf(others, sizeof others, ", or one of the %u submitted with it,", count - 1);
  return fail(
      error, WEFT_TIMEOUT, blamed->pass->desc.origin,
      "pass \"%s\"%s has not finished on the GPU after %g s; look for an endless loop, or raise the timeout",
      blamed->pass->desc.name, others, run->desc.timeout);
}

static weft_status explain_gate(const runner *run, const frame *frame, gate gate, weft_error *error) {
  const graph_pass *pass = gate.step->pass;
  if (!gate.wait && pass_transfer(pass) == TRANSFER_LINK)
    return WEFT_OK;
  if (!gate.wait)
    return fail(error, WEFT_TIMEOUT, pass->desc.origin, "pass \"%s\" has waited %g s for a file of \"%s\"",
                pass->desc.name, run->desc.timeout, pass->file);
  const run_event *event = frame->edition->events[gate.wait->event.id - 1];
  return fail(
      error, WEFT_TIMEOUT, pass->desc.origin,
      "pass \"%s\" has waited %g s for the event \"%s\" to reach %llu, and it is at %llu; signal it, or "
      "raise the timeout",
      pass->desc.name, run->desc.timeout, event->name, (unsigned long long)(frame->number - gate.wait->lag),
      (unsigned long long)event->value);
}

static gate gate_on(runner *run, int channel) {
  batch_place place = batch_at(run, channel, run->channels[channel].sent + 1);
  return place.frame == frame_at(run, run->retired + 1) ? batch_gate(run, place) : (gate){0};
}

weft_status explain_stall(runner *run, weft_error *error) {
  batch_place hung = find_hung(run);
  if (hung.frame)
    return explain_hang(run, hung, error);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    gate held = gate_on(run, c);
    if (held.step)
      TRY(explain_gate(run, frame_at(run, run->retired + 1), held, error));
  }
  return WEFT_OK;
}

weft_status explain_orphan(runner *run, weft_error *error) {
  const frame *oldest = frame_at(run, run->retired + 1);
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    gate gate = gate_on(run, c);
    const run_event *event = gate.wait ? oldest->edition->events[gate.wait->event.id - 1] : NULL;
    if (event && event->shared && shared_event_is_orphan(event->shared, oldest->number - gate.wait->lag))
      return fail(error, WEFT_IO, gate.step->pass->desc.origin,
                  "pass \"%s\" waits for the event \"%s\" to reach %llu, but the process that signalled it "
                  "has ended, at %llu",
                  gate.step->pass->desc.name, event->name,
                  (unsigned long long)(oldest->number - gate.wait->lag), (unsigned long long)event->value);
  }
  return WEFT_OK;
}
