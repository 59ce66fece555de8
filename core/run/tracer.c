#include "run/tracer.h"

#include "base/trace.h"

#include <math.h>
#include <stdio.h>

struct tracer {
  weft_trace *trace;
  monitor *monitor;
  uint32_t place;
  const weft_track *tracks[CHANNEL_COUNT];
  double until[CHANNEL_COUNT]; /* where each track's last span ends */
};

struct traced_plan {
  const char **names; /* for each step */
  double *ends[2];    /* for each batch, in the last frame of an even serial, and of an odd one */
};

/* One frame, while it is being noted. */
typedef struct traced_frame {
  tracer *tracer;
  const frame *frame;
  const weft_plan *plan;
  const char **names;
  double *ends;
  const double *earlier_ends;
} traced_frame;

/* One batch of it. */
typedef struct traced_batch {
  int channel;
  weft_mark span;
  double ready;  /* when it had only its waits left before it */
  double waited; /* until when they held it */
  double since;  /* where its last pass ends */
} traced_batch;

tracer *tracer_create(arena *arena, weft_trace *trace, monitor *monitor, uint32_t place) {
  tracer *tracer = ARENA_NEW(arena, struct tracer, 1);
  if (tracer)
    *tracer = (struct tracer){.trace = trace, .monitor = monitor, .place = place};
  return tracer;
}

traced_plan *traced_plan_create(arena *arena, weft_trace *trace, const weft_plan *plan) {
  traced_plan made = {.names = ARENA_NEW(arena, const char *, plan->steps.count)};
  for (size_t i = 0; i < COUNT_OF(made.ends); i++)
    made.ends[i] = ARENA_NEW(arena, double, plan->batches.count);
  if (arena->failed)
    return NULL;
  for (uint32_t i = 0; i < plan->steps.count; i++)
    made.names[i] = trace_intern(trace, plan->steps.items[i].pass->desc.name);
  return arena_copy(arena, &made, 1, sizeof made);
}

static void note(const traced_frame *traced, weft_mark mark) {
  mark.frame = traced->frame->index;
  trace_note(traced->tracer->trace, &mark);
}

/* Timestamps may overlap a little, but the spans on a track have to nest: this one starts after `since`. */
static weft_mark measured(const traced_frame *traced, int channel, uint32_t part, double since) {
  const gpu_timer *timer = traced->frame->slot->timer;
  double ms = gpu_timer_ms(timer, part);
  double start = ms < 0 ? since : gpu_timer_start(timer, part);
  return (weft_mark){.track = traced->tracer->tracks[channel],
                     .start = fmax(start, since),
                     .end = fmax(start + fmax(ms, 0) * 1e-3, since)};
}

/* `ready` is when the waiter had nothing else to wait for. Returns until when it waited. */
static double note_flow(const traced_frame *traced, const char *name, traced_signal signal,
                        const weft_mark *waiter, double ready) {
  double until = fmin(fmax(signal.time, ready), waiter->start);
  if (signal.time > 0)
    note(traced, (weft_mark){.kind = WEFT_MARK_FLOW,
                             .track = waiter->track,
                             .from = signal.track,
                             .category = "flow",
                             .name = name,
                             .start = signal.time,
                             .end = waiter->start,
                             .value = fmax(until - ready, 0) * 1e3});
  return until;
}

/* Returns until when the pass waited for its events. */
static double note_events(const traced_frame *traced, const weft_pass_desc *pass, const weft_mark *span,
                          double ready) {
  run_event *const *events = traced->frame->events->declared;
  uint64_t number = traced->frame->number;
  double until = ready;
  monitor_lock(traced->tracer->monitor);
  for (uint32_t i = 0; i < pass->wait_count; i++) {
    const run_event *event = events[pass->waits[i].event.id - 1];
    const char *name = trace_intern(traced->tracer->trace, event_name(event));
    traced_signal signal = event_signal_of(event, number - pass->waits[i].lag);
    until = fmax(until, note_flow(traced, name, signal, span, ready));
  }
  for (uint32_t i = 0; i < pass->signal_count; i++)
    event_note_signal(events[pass->signals[i].id - 1], (traced_signal){number, span->track, span->end});
  monitor_unlock(traced->tracer->monitor);
  return until;
}

/* When the batch that `planned` waits for on a channel ended; 0 if it waits for none there. */
static double awaited_end(const traced_frame *traced, const plan_batch *planned, int channel) {
  if (planned->waits[channel] != PLAN_NONE)
    return traced->ends[planned->waits[channel]];
  if (planned->waits_previous[channel] != PLAN_NONE)
    return traced->earlier_ends[planned->waits_previous[channel]];
  return 0;
}

static void note_channel_waits(const traced_frame *traced, const plan_batch *planned, traced_batch *batch) {
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    traced_signal signal = {.track = traced->tracer->tracks[c], .time = awaited_end(traced, planned, c)};
    batch->waited =
        fmax(batch->waited, note_flow(traced, channel_name(c), signal, &batch->span, batch->ready));
  }
}

/* A pass that was not timed has no span of its own, so its events are drawn to the batch's. */
static void note_step(const traced_frame *traced, uint32_t step, traced_batch *batch) {
  const weft_pass_desc *pass = &traced->plan->steps.items[step].pass->desc;
  bool timed = gpu_timer_ms(traced->frame->slot->timer, step) >= 0;
  weft_mark span = timed ? measured(traced, batch->channel, step, batch->since) : batch->span;
  double ready = batch->since > batch->span.start ? batch->since : batch->ready;
  span.category = "pass";
  span.name = traced->names[step];
  batch->span.end = fmax(batch->span.end, span.end);
  if (timed) {
    note(traced, span);
    batch->since = span.end;
  }
  if (pass->wait_count || pass->signal_count)
    batch->waited = fmax(batch->waited, note_events(traced, pass, &span, ready));
}

static void note_wait(const traced_frame *traced, const traced_batch *batch) {
  double until = fmin(batch->waited, batch->span.start);
  if (until > batch->ready)
    note(traced, (weft_mark){.track = batch->span.track,
                             .category = "wait",
                             .name = "wait",
                             .start = batch->ready,
                             .end = until});
}

static void note_batch(const traced_frame *traced, uint32_t index) {
  const weft_plan *plan = traced->plan;
  const plan_batch *planned = &plan->batches.items[index];
  double ready = fmax(traced->tracer->until[planned->channel], traced->frame->released_at);
  traced_batch batch = {.channel = planned->channel, .ready = ready, .waited = ready};
  batch.span = measured(traced, batch.channel, plan->steps.count + index, ready);
  batch.since = batch.span.start;
  note_channel_waits(traced, planned, &batch);
  for (uint32_t at = planned->first_group; at != PLAN_NONE; at = plan->groups.items[at].next)
    for (uint32_t i = 0; i < plan->groups.items[at].step_count; i++)
      note_step(traced, plan->groups.items[at].first_step + i, &batch);
  note_wait(traced, &batch);
  batch.span.category = "batch";
  batch.span.name = "batch";
  batch.span.value = index;
  note(traced, batch.span);
  traced->ends[index] = batch.span.end;
  traced->tracer->until[batch.channel] = batch.span.end;
}

static const weft_track *channel_track(const tracer *tracer, int channel) {
  char name[32];
  snprintf(name, sizeof name, tracer->place ? "%s (device %u)" : "%s", channel_name(channel),
           tracer->place + 1);
  int id = (int)tracer->place * CHANNEL_COUNT + channel + 1;
  return trace_track(tracer->trace, WEFT_TRACK_CHANNEL, id, trace_intern(tracer->trace, name));
}

void tracer_note_batches(tracer *tracer, traced_plan *plan, const frame *frame) {
  traced_frame traced = {.tracer = tracer,
                         .frame = frame,
                         .plan = frame->tables->plan,
                         .names = plan->names,
                         .ends = plan->ends[frame->serial % 2],
                         .earlier_ends = plan->ends[(frame->serial + 1) % 2]};
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (!tracer->tracks[c])
      tracer->tracks[c] = channel_track(tracer, c);
  gpu_timer_fetch(frame->slot->timer, traced.plan->steps.count, traced.plan->batches.count);
  gpu_timer_calibrate(frame->slot->timer, frame->ended_at);
  for (uint32_t i = 0; i < traced.plan->batches.count; i++)
    note_batch(&traced, i);
}

static const char *showing_name(weft_showing showing) {
  if (showing.missed)
    return "late frame";
  return showing.uneven ? "uneven frame" : "frame";
}

/* A paced frame's span runs from the last one's showing to its own, so a late frame is the long one. */
void trace_showing(weft_trace *trace, const frame *frame, double shown_at, double *until) {
  bool paced = shown_at >= 0;
  double start = paced && *until > 0 ? *until : fmax(*until, frame->submitted_at);
  *until = fmax(paced ? shown_at : frame->ended_at, start);
  trace_note(trace, &(weft_mark){.track = trace_track(trace, WEFT_TRACK_DISPLAY, 0, "frames"),
                                 .category = "frame",
                                 .name = showing_name(frame->pace.showing),
                                 .start = start,
                                 .end = *until,
                                 .frame = frame->index});
}
