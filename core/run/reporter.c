#include "run/reporter.h"

#include "base/clock.h"
#include "feed/transfers/encode.h"
#include "run/stall.h"

#include <math.h>

struct reporter {
  team *team;
  monitor *monitor;
  event_table *events;
  frame_clock *clock;
  stats *stats;
  weft_error failure; /* that has ended the run */

  /* The download of a video's frame that was the last to be reported, and its slot; else NULL. */
  const transfer *encodable;
  uint32_t encodable_slot;
};

/* What there is to tell. */
typedef struct news {
  weft_completion_kind kind;
  const runner *runner;  /* whose part of the oldest frame it is about; NULL if no frame is pending */
  const host_step *step; /* of a pass that notifies */
} news;

reporter *reporter_create(arena *arena, team *team, event_table *events, frame_clock *clock, stats *stats) {
  reporter *reporter = ARENA_NEW(arena, struct reporter, 1);
  if (reporter)
    *reporter = (struct reporter){
        .team = team, .monitor = team_monitor(team), .events = events, .clock = clock, .stats = stats};
  return reporter;
}

const weft_error *reporter_failure(const reporter *reporter) {
  return reporter->failure.code ? &reporter->failure : NULL;
}

/* The runner's part of the oldest pending frame; NULL if it has none. */
static frame *oldest_of(const team *team, const runner *runner) {
  if (!team_pending(team) || !team_assigns(team, runner, team_retired(team) + 1))
    return NULL;
  flight *flight = runner_flight(runner);
  return flight_frame(flight, flight_retired(flight) + 1);
}

/* ---- Looking for news, under the lock ---- */

static bool step_is_done(const flight *flight, const frame *frame, const plan_step *step) {
  const plan_batch *batch = plan_batch_of(frame->tables->plan, step);
  return flight_done(flight, batch->channel) > frame->base[batch->channel] + batch->ordinal;
}

static bool is_any_done(const flight *flight, const frame *frame, const soonest_batches *soonest) {
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight_done(flight, c) > frame->base[c] + soonest->ordinals[c])
      return true;
  return false;
}

/* The first step in written order that notifies, has run and is not yet reported; or NULL. */
static const host_step *take_notice(const flight *flight, frame *frame) {
  const host_steps *steps = &frame->tables->notifying;
  for (uint32_t i = frame->reported; i < steps->count; i++) {
    const host_step *step = &steps->items[i];
    if (frame->slot->reported[step->index] || frame->slot->skipped[step->index]) {
      frame->reported += i == frame->reported;
    } else if (step_is_done(flight, frame, step->step)) {
      frame->slot->reported[step->index] = true;
      return step;
    } else if (!is_any_done(flight, frame, &frame->tables->soonest[i])) {
      break;
    }
  }
  return NULL;
}

/* A transfer of a frame that has been submitted is never busy again once it has ceased to be. */
static bool is_saving(frame *frame) {
  const host_steps *steps = &frame->tables->transfers;
  while (frame->saved < steps->count &&
         !transfer_is_busy(steps->items[frame->saved].transfer, frame->slot->number))
    frame->saved++;
  return frame->saved < steps->count;
}

static bool is_finished(const runner *runner, frame *frame) {
  return flight_settled(runner_flight(runner)) >= frame->serial && !is_saving(frame) &&
         pacing_has_shown(runner_pacing(runner), frame->serial);
}

/* Passes come first and then events, so that a frame is reported after all that happened in it. */
static news take_news(const reporter *reporter) {
  news news = {0};
  bool finished = true;
  FOR_EACH_RUNNER(each, reporter->team) {
    frame *oldest = oldest_of(reporter->team, each);
    if (!oldest)
      continue;
    const host_step *step = take_notice(runner_flight(each), oldest);
    if (step)
      return (struct news){WEFT_COMPLETION_PASS, each, step};
    finished &= is_finished(each, oldest);
    if (!news.runner)
      news.runner = each;
  }
  if (events_take_rise(reporter->events))
    news.kind = WEFT_COMPLETION_EVENT;
  else if (news.runner && finished)
    news.kind = WEFT_COMPLETION_FRAME;
  return news;
}

/* A fault ends the run once the frames before its own have been reported. */
static bool take_fault(reporter *reporter) {
  FOR_EACH_RUNNER(each, reporter->team) {
    flight *flight = runner_flight(each);
    const fault *fault = flight_fault(flight);
    if (fault->serial <= flight_retired(flight) + (oldest_of(reporter->team, each) != NULL)) {
      reporter->failure = fault->error;
      return true;
    }
  }
  return false;
}

/* The first reason that is given ends the run. */
static void explain(reporter *reporter, stall_explainer *explainer) {
  FOR_EACH_RUNNER(each, reporter->team)
    if (!reporter->failure.code && oldest_of(reporter->team, each))
      explainer(runner_flight(each), &reporter->failure);
}

/* When pending frames count as stalled. Time for which the pacer holds one back does not count. */
static double stall_deadline(const reporter *reporter) {
  if (!team_pending(reporter->team))
    return INFINITY;
  double idle_until = pacing_idle_until(runner_pacing(team_first(reporter->team)));
  return fmax(monitor_progress_at(reporter->monitor), idle_until) + monitor_timeout(reporter->monitor);
}

/* With no frame pending only another process can have news, and it is not waited for without a limit. */
static bool may_have_news(const reporter *reporter, double deadline) {
  return team_pending(reporter->team) || (events_are_shared(reporter->events) && deadline < INFINITY);
}

static news await_news(reporter *reporter, double deadline) {
  while (!take_fault(reporter)) {
    news news = take_news(reporter);
    if (news.kind || !may_have_news(reporter, deadline))
      return news;
    double now = clock_seconds();
    double stalled_at = stall_deadline(reporter);
    if (events_are_shared(reporter->events))
      explain(reporter, explain_orphan);
    if (now >= stalled_at) {
      explain(reporter, explain_pass);
      explain(reporter, explain_frame);
    }
    if (reporter->failure.code || now >= deadline)
      return news;
    double slept = monitor_sleep_host(reporter->monitor, fmin(deadline, stalled_at) - now);
    frame_clock_note_sleep(reporter->clock, slept);
  }
  return (news){0};
}

/* ---- Telling it ---- */

static void report_pass(reporter *reporter, const frame *frame, const host_step *step,
                        weft_completion *completion) {
  const graph_share *share = &frame->tables->plan->graph->share;
  uint32_t index = step->step->index;
  gpu_timer_fetch(frame->slot->timer, step->index, 1);
  completion->pass.id = (share->whole ? share->origins[index] : index) + 1;
  completion->gpu_ms = fmax(gpu_timer_ms(frame->slot->timer, step->index), 0);
  if (step->step->pass->kind == PASS_ENCODE) {
    reporter->encodable = step->transfer;
    reporter->encodable_slot = frame->slot->number;
  } else if (pass_downloads(step->step->pass)) {
    completion->contents = transfer_plane(step->transfer, frame->slot->number);
  }
}

static void report_showing(const reporter *reporter, const frame *frame, weft_completion *completion) {
  completion->showing = frame->pace.showing;
  completion->gpu_ms = frame->pace.gpu_seconds * 1e3;
  stats_count_showing(reporter->stats, frame->pace.showing);
  frame_clock_follow(reporter->clock, frame->pace.showing, frame->desc.present_at > 0);
}

static void report(reporter *reporter, news news, weft_completion *completion) {
  const frame *oldest = oldest_of(reporter->team, news.runner);
  completion->frame = oldest->index;
  if (news.kind == WEFT_COMPLETION_PASS)
    report_pass(reporter, oldest, news.step, completion);
  if (news.kind != WEFT_COMPLETION_FRAME)
    return;
  if (runner_pacing(news.runner))
    report_showing(reporter, oldest, completion);
  frame_times times = team_retire(reporter->team);
  stats_count_frame(reporter->stats, &times);
  events_catch_up(reporter->events, team_retired(reporter->team));
}

weft_status reporter_next(reporter *reporter, double seconds, weft_completion *completion,
                          weft_error *error) {
  *completion = (weft_completion){0};
  reporter->encodable = NULL;
  if (reporter->failure.code)
    return error_copy(error, &reporter->failure);
  monitor_lock(reporter->monitor);
  news news = await_news(reporter, seconds < 0 ? INFINITY : clock_seconds() + seconds);
  monitor_unlock(reporter->monitor);
  completion->kind = news.kind;
  if (news.runner)
    report(reporter, news, completion);
  FOR_EACH_RUNNER(each, reporter->team)
    if (!reporter->failure.code)
      gpu_device_check(runner_device(each), &reporter->failure);
  return reporter->failure.code ? error_copy(error, &reporter->failure) : WEFT_OK;
}

weft_status reporter_encode(const reporter *reporter, weft_video_writer *writer, weft_error *error) {
  if (!reporter->encodable)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "the last completion was not that of a pass of weft_graph_encode");
  return encode_add(reporter->encodable, reporter->encodable_slot, writer, error);
}
