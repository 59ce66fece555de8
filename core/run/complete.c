/* Telling the host what has finished, in frame order. */
#include "run/run.h"

#include "feed/landing.h"

#include <math.h>

static void ring(uv_timer_t *alarm) {
  uv_stop(alarm->loop);
}

void await_news(weft_run *team, double deadline) {
  uv_mutex_unlock(&team->lock);
  uv_update_time(&team->loop);
  uv_timer_start(&team->alarm, ring, (uint64_t)ceil(fmin(fmax(deadline - clock_seconds(), 0), 3600) * 1e3),
                 0);
  double start = clock_seconds();
  uv_run(&team->loop, UV_RUN_ONCE);
  team->clock.busy_since += clock_seconds() - start;
  uv_mutex_lock(&team->lock);
}

static bool step_is_done(const runner *run, const frame *frame, uint32_t index) {
  const weft_plan *plan = frame->edition->plan;
  const plan_batch *batch = &plan->batches.items[plan->groups.items[plan->steps.items[index].group].batch];
  return run->channels[batch->channel].done > frame->base[batch->channel] + batch->ordinal;
}

/* The first in written order that has run and is not yet reported, or PLAN_NONE. */
static uint32_t take_notice(const runner *run, frame *frame) {
  const index_list *steps = &frame->edition->notifying;
  for (uint32_t i = frame->reported; i < steps->count; i++) {
    uint32_t step = steps->items[i];
    if (frame->slot->reported[step] || frame->slot->skipped[step]) {
      frame->reported += i == frame->reported;
    } else if (step_is_done(run, frame, step)) {
      frame->slot->reported[step] = true;
      return step;
    }
  }
  return PLAN_NONE;
}

static bool is_saving(const runner *run, const frame *frame) {
  bool saving = false;
  for (uint32_t i = 0; i < frame->edition->transfers.count; i++)
    saving |= feed_buffer_of(frame->edition->feed, frame->edition->transfers.items[i],
                             slot_number(run, frame->serial))
                  ->busy;
  return saving;
}

/* The runner's part of the oldest pending frame; NULL if it has none. */
static frame *oldest_of(runner *run) {
  return weft_run_pending(run->team) && runner_works_on(run, run->team->retired + 1)
             ? frame_at(run, run->retired + 1)
             : NULL;
}

static bool is_finished(const runner *run, const frame *frame) {
  return run->settled >= frame->serial && !is_saving(run, frame) &&
         (!run->pacing.pacer || run->pacing.shown >= frame->serial);
}

typedef struct news {
  weft_completion_kind kind;
  runner *runner;
  uint32_t step;
} news;

static news take_news(weft_run *team) {
  news news = {weft_run_pending(team) ? WEFT_COMPLETION_FRAME : WEFT_COMPLETION_NONE, NULL, PLAN_NONE};
  FOR_EACH_RUNNER(each, team) {
    frame *oldest = oldest_of(each);
    if (oldest && (news.step = take_notice(each, oldest)) != PLAN_NONE)
      return (struct news){WEFT_COMPLETION_PASS, each, news.step};
    news.kind = !oldest || is_finished(each, oldest) ? news.kind : WEFT_COMPLETION_NONE;
    news.runner = oldest && !news.runner ? each : news.runner;
  }
  news.kind = team->events_moved ? WEFT_COMPLETION_EVENT : news.kind;
  team->events_moved = false;
  return news;
}

static void explain(weft_run *team, weft_status (*reason)(runner *, weft_error *)) {
  FOR_EACH_RUNNER(each, team)
    if (!team->failure.code && oldest_of(each))
      reason(each, &team->failure);
}

static weft_status explain_any(runner *run, weft_error *error) {
  const frame *oldest = oldest_of(run);
  return fail(error, WEFT_TIMEOUT, oldest->edition->graph->origin, "frame %lld has waited %g s for %s",
              (long long)oldest->index, run->desc.timeout,
              run->settled >= oldest->serial ? "its files to be written" : "the device");
}

/* Under the lock. Any failure goes to team->failure. With no frame pending, only another process has news. */
static news wait_for_news(weft_run *team, double deadline) {
  for (;;) {
    FOR_EACH_RUNNER(each, team)
      if (each->fault_serial <= each->retired + (oldest_of(each) != NULL)) {
        team->failure = each->fault;
        return (news){0};
      }
    news news = take_news(team);
    if (news.kind || (!news.runner && !(team->has_shared && deadline < INFINITY)))
      return news;
    double now = clock_seconds();
    double patience = news.runner
                          ? fmax(team->progress_at, (*team->runners)->pacing.idle_until) + team->desc.timeout
                          : INFINITY;
    if (team->has_shared)
      explain(team, explain_orphan);
    if (now >= patience) {
      explain(team, explain_stall);
      explain(team, explain_any);
    }
    if (team->failure.code || now >= deadline)
      return news;
    await_news(team, fmin(deadline, patience));
  }
}

static void describe_pass(const runner *run, const frame *frame, uint32_t step, weft_completion *completion) {
  const plan_step *planned = &frame->edition->plan->steps.items[step];
  gpu_timer_fetch(frame->slot->timer, step, 1);
  const graph_share *share = &frame->edition->plan->graph->share;
  completion->pass.id = (share->whole ? share->origins[planned->index] : planned->index) + 1;
  completion->gpu_ms = fmax(gpu_timer_ms(frame->slot->timer, step), 0);
  if (planned->pass->type == PASS_DOWNLOAD)
    completion->contents = feed_buffer_of(frame->edition->feed, step, slot_number(run, frame->serial))->plane;
}

static void describe_showing(runner *run, const frame *frame, weft_completion *completion) {
  weft_showing showing = completion->showing = frame->showing;
  completion->gpu_ms = frame->gpu_seconds * 1e3;
  run->team->stats.summary.missed += showing.missed;
  run->team->stats.summary.uneven += showing.uneven;
  if (showing.refreshes && (showing.missed || frame->desc.present_at > 0))
    run->team->clock.slip =
        fmax(run->team->clock.slip + showing.refreshes / run->desc.refresh - run->team->clock.interval,
             -showing.interval);
  run->team->clock.interval = showing.interval;
}

/* The frame's reference to its edition passes to `shown`. */
static void retire(runner *run, const frame *frame) {
  stats_count_passes(frame);
  traced_frame(run, frame);
  landings_sweep(&run->depot, frame->edition == run->latest ? run->latest->graph : NULL, frame->serial);
  uv_mutex_lock(&run->team->lock);
  run->retired++;
  uv_mutex_unlock(&run->team->lock);
  if (frame->first) {
    gpu_commands_destroy(frame->edition->fills);
    frame->edition->fills = NULL;
  }
  edition_release(run, run->shown.edition);
  run->shown = *frame;
}

static void describe(weft_run *team, news news, weft_completion *completion) {
  const frame *oldest = oldest_of(news.runner);
  completion->frame = oldest->index;
  if (news.kind == WEFT_COMPLETION_PASS)
    describe_pass(news.runner, oldest, news.step, completion);
  if (news.kind != WEFT_COMPLETION_FRAME)
    return;
  if (news.runner->pacing.pacer)
    describe_showing(news.runner, oldest, completion);
  FOR_EACH_RUNNER(each, team)
    if (oldest_of(each))
      retire(each, oldest_of(each));
  stats_count_frame(team, ++team->retired);
}

weft_status weft_run_next(weft_run *run, double seconds, weft_completion *completion, weft_error *error) {
  *completion = (weft_completion){0};
  if (run->failure.code)
    return error_copy(error, &run->failure);
  uv_mutex_lock(&run->lock);
  news news = wait_for_news(run, seconds < 0 ? INFINITY : clock_seconds() + seconds);
  uv_mutex_unlock(&run->lock);
  completion->kind = news.kind;
  if (news.runner)
    describe(run, news, completion);
  FOR_EACH_RUNNER(each, run)
    if (!run->failure.code)
      gpu_device_check(each->device, &run->failure);
  return run->failure.code ? error_copy(error, &run->failure) : WEFT_OK;
}

weft_status weft_run_finish(weft_run *run, weft_error *error) {
  weft_completion completion;
  do
    TRY(weft_run_next(run, -1, &completion, error));
  while (weft_run_pending(run));
  return WEFT_OK;
}

const weft_error *weft_run_failure(const weft_run *run) {
  return run->failure.code ? &run->failure : NULL;
}
