/* A finished frame, as the trace shows it: its batches and passes, what they waited for, and its showing. */
#include "run/run.h"

#include <math.h>
#include <stdio.h>

typedef struct tracer {
  runner *run;
  const frame *frame;
  const weft_plan *plan;
  double *ends, *earlier_ends; /* of each batch */
  const weft_track *tracks[CHANNEL_COUNT];
} tracer;

bool traced_prepare(const runner *run, edition *edition) {
  const weft_plan *plan = edition->plan;
  if (!run->desc.trace)
    return true;
  edition->traced_names = ARENA_NEW(&edition->arena, const char *, plan->steps.count);
  edition->batch_ends = ARENA_NEW(&edition->arena, double, (size_t)2 * plan->batches.count);
  for (uint32_t i = 0; edition->traced_names && i < plan->steps.count; i++)
    edition->traced_names[i] = trace_intern(run->desc.trace, plan->steps.items[i].pass->desc.name);
  return !edition->arena.failed;
}

void traced_host_signal(const weft_run *run, run_event *event, uint64_t value) {
  if (!run->desc.trace)
    return;
  double now = clock_seconds();
  uint64_t count = MIN(value - event->value, TRACED_SIGNALS);
  weft_trace_span(run->desc.trace, "signal", event->name, now);
  for (uint64_t at = event->value + 1; count--; at++)
    event->signals[at % TRACED_SIGNALS] =
        (traced_signal){at, trace_thread(run->desc.trace, "host"), clock_seconds()};
}

static void note(const tracer *tracer, weft_mark mark) {
  mark.frame = tracer->frame->index;
  trace_note(tracer->run->desc.trace, &mark);
}

/* Timestamps may overlap a little, but the spans on a track have to nest: this one starts after `since`. */
static weft_mark measured(const tracer *tracer, int channel, uint32_t part, double since) {
  const gpu_timer *timer = tracer->frame->slot->timer;
  double ms = gpu_timer_ms(timer, part), start = ms < 0 ? since : gpu_timer_start(timer, part);
  return (weft_mark){.track = tracer->tracks[channel],
                     .start = fmax(start, since),
                     .end = fmax(start + fmax(ms, 0) * 1e-3, since)};
}

/* `ready` is when the waiter had nothing else to wait for. Returns until when it waited. */
static double note_flow(const tracer *tracer, const char *name, traced_signal signal, const weft_mark *waiter,
                        double ready) {
  double until = fmin(fmax(signal.time, ready), waiter->start);
  if (signal.time > 0)
    note(tracer, (weft_mark){.kind = WEFT_MARK_FLOW,
                             .track = waiter->track,
                             .from = signal.track,
                             .category = "flow",
                             .name = name,
                             .start = signal.time,
                             .end = waiter->start,
                             .value = fmax(until - ready, 0) * 1e3});
  return until;
}

/* Returns until when the step waited for its events. */
static double note_events(const tracer *tracer, const plan_step *step, const weft_mark *span, double ready) {
  const weft_pass_desc *pass = &step->pass->desc;
  run_event *const *events = tracer->frame->edition->events;
  uint64_t serial = tracer->frame->number;
  double until = ready;
  uv_mutex_lock(&tracer->run->team->lock);
  for (const weft_wait *wait = pass->waits; wait < pass->waits + pass->wait_count; wait++) {
    const run_event *event = events[wait->event.id - 1];
    traced_signal signal = event->signals[(serial - wait->lag) % TRACED_SIGNALS];
    if (signal.value == serial - wait->lag)
      until = fmax(
          until, note_flow(tracer, trace_intern(tracer->run->desc.trace, event->name), signal, span, ready));
  }
  for (uint32_t i = 0; i < pass->signal_count; i++)
    events[pass->signals[i].id - 1]->signals[serial % TRACED_SIGNALS] =
        (traced_signal){serial, span->track, span->end};
  uv_mutex_unlock(&tracer->run->team->lock);
  return until;
}

static double note_batch_waits(const tracer *tracer, const plan_batch *batch, const weft_mark *span,
                               double ready) {
  double until = ready;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    uint32_t now = batch->waits[c], before = batch->waits_previous[c];
    double time = now != PLAN_NONE      ? tracer->ends[now]
                  : before != PLAN_NONE ? tracer->earlier_ends[before]
                                        : 0;
    until = fmax(
        until, note_flow(tracer, channel_name(c), (traced_signal){0, tracer->tracks[c], time}, span, ready));
  }
  return until;
}

static void note_batch(const tracer *tracer, uint32_t index) {
  const plan_batch *batch = &tracer->plan->batches.items[index];
  channel *channel = &tracer->run->channels[batch->channel];
  weft_mark span = measured(tracer, batch->channel, tracer->plan->steps.count + index,
                            fmax(channel->traced_until, tracer->frame->released_at));
  double ready = fmax(channel->traced_until, tracer->frame->released_at), since = span.start;
  double waited = note_batch_waits(tracer, batch, &span, ready);
  for (uint32_t at = batch->first_group; at != PLAN_NONE; at = tracer->plan->groups.items[at].next) {
    const plan_group *group = &tracer->plan->groups.items[at];
    for (uint32_t i = group->first_step; i < group->first_step + group->step_count; i++) {
      const plan_step *step = &tracer->plan->steps.items[i];
      bool timed = gpu_timer_ms(tracer->frame->slot->timer, i) >= 0;
      weft_mark pass = timed ? measured(tracer, batch->channel, i, since) : span;
      pass.category = "pass";
      pass.name = tracer->frame->edition->traced_names[i];
      span.end = fmax(span.end, pass.end);
      if (timed)
        note(tracer, pass);
      if (step->pass->desc.wait_count || step->pass->desc.signal_count)
        waited = fmax(waited, note_events(tracer, step, &pass, since > span.start ? since : ready));
      since = timed ? pass.end : since;
    }
  }
  if (fmin(waited, span.start) > ready)
    note(tracer, (weft_mark){.track = span.track,
                             .category = "wait",
                             .name = "wait",
                             .start = ready,
                             .end = fmin(waited, span.start)});
  span.category = span.name = "batch";
  span.value = index;
  note(tracer, span);
  channel->traced_until = tracer->ends[index] = span.end;
}

/* A frame's span ends as it appears, so a late one is the long one. */
static void note_showing(const tracer *tracer) {
  runner *run = *tracer->run->team->runners;
  const frame *frame = tracer->frame;
  bool paced = run->pacing.pacer;
  double start = fmax(run->traced_until, paced && run->traced_until > 0 ? 0 : frame->submitted_at);
  run->traced_until = fmax(paced ? run->pacing.epoch + frame->showing.time : frame->ended_at, start);
  note(tracer, (weft_mark){.track = trace_track(run->desc.trace, WEFT_TRACK_DISPLAY, 0, "frames"),
                           .category = "frame",
                           .name = frame->showing.missed   ? "late frame"
                                   : frame->showing.uneven ? "uneven frame"
                                                           : "frame",
                           .start = start,
                           .end = run->traced_until});
}

void traced_frame(runner *run, const frame *frame) {
  weft_trace *trace = run->desc.trace;
  if (!trace)
    return;
  const weft_plan *plan = frame->edition->plan;
  double *ends = frame->edition->batch_ends;
  tracer tracer = {run,
                   frame,
                   plan,
                   ends + frame->serial % 2 * plan->batches.count,
                   ends + (frame->serial + 1) % 2 * plan->batches.count,
                   {0}};
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    char name[32];
    snprintf(name, sizeof name, run->place ? "%s (device %u)" : "%s", channel_name(c), run->place + 1);
    tracer.tracks[c] = trace_track(trace, WEFT_TRACK_CHANNEL, (int)run->place * CHANNEL_COUNT + c + 1,
                                   trace_intern(trace, name));
  }
  gpu_timer_fetch(frame->slot->timer, plan->steps.count, plan->batches.count);
  gpu_timer_calibrate(frame->slot->timer, frame->ended_at);
  for (uint32_t i = 0; i < plan->batches.count; i++)
    note_batch(&tracer, i);
  if (run->place && !run->team->in_turn)
    return;
  note_showing(&tracer);
  uint64_t bytes = 0;
  FOR_EACH_RUNNER(each, run->team)
    bytes += gpu_allocated_bytes(each->device);
  weft_trace_count(trace, "memory (MiB)", mebibytes(bytes));
  trace_sample(trace);
}
