/* Telling the host what has finished, in frame order. */
#include "run/run.h"

#include "feed/landing.h"

#include <math.h>

static void ring(uv_timer_t *alarm) {
  uv_stop(alarm->loop);
}

void await_news(weft_run *run, double deadline) {
  uv_mutex_unlock(&run->lock);
  uv_update_time(&run->loop);
  uv_timer_start(&run->alarm, ring, (uint64_t)ceil(fmin(fmax(deadline - clock_seconds(), 0), 3600) * 1e3), 0);
  double start = clock_seconds();
  uv_run(&run->loop, UV_RUN_ONCE);
  run->clock.busy_since += clock_seconds() - start;
  uv_mutex_lock(&run->lock);
}

static bool step_is_done(const weft_run *run, const frame *frame, uint32_t index) {
  const weft_plan *plan = frame->edition->plan;
  const plan_batch *batch = &plan->batches.items[plan->groups.items[plan->steps.items[index].group].batch];
  return run->channels[batch->channel].done > frame->base[batch->channel] + batch->ordinal;
}

/* The first in written order that has run and is not yet reported, or PLAN_NONE. */
static uint32_t take_notice(const weft_run *run, frame *frame) {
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

static bool is_saving(const weft_run *run, const frame *frame) {
  bool saving = false;
  for (uint32_t i = 0; i < frame->edition->transfers.count; i++)
    saving |= feed_buffer_of(frame->edition->feed, frame->edition->transfers.items[i],
                             slot_number(run, frame->serial))
                  ->busy;
  return saving;
}

static weft_completion_kind take_news(weft_run *run, frame *oldest, uint32_t *step) {
  *step = oldest ? take_notice(run, oldest) : PLAN_NONE;
  if (*step != PLAN_NONE)
    return WEFT_COMPLETION_PASS;
  if (run->events_moved) {
    run->events_moved = false;
    return WEFT_COMPLETION_EVENT;
  }
  if (!oldest || run->settled < oldest->serial || is_saving(run, oldest) ||
      (run->pacing.pacer && run->pacing.shown < oldest->serial))
    return WEFT_COMPLETION_NONE;
  run->retired++;
  return WEFT_COMPLETION_FRAME;
}

/* Under the lock. Any failure goes to run->failure. */
static weft_completion_kind wait_for_news(weft_run *run, frame *oldest, double deadline, uint32_t *step) {
  for (;;) {
    if (run->fault_serial <= run->retired + 1) {
      run->failure = run->fault;
      return WEFT_COMPLETION_NONE;
    }
    weft_completion_kind kind = take_news(run, oldest, step);
    if (kind != WEFT_COMPLETION_NONE || !oldest)
      return kind;
    double now = clock_seconds(),
           patience = fmax(run->progress_at, run->pacing.idle_until) + run->desc.timeout;
    if (now >= patience)
      explain_stall(run, &run->failure);
    if (now >= fmin(deadline, patience))
      return WEFT_COMPLETION_NONE;
    await_news(run, fmin(deadline, patience));
  }
}

static void describe_pass(const weft_run *run, const frame *frame, uint32_t step,
                          weft_completion *completion) {
  const plan_step *planned = &frame->edition->plan->steps.items[step];
  gpu_timer_fetch(frame->slot->timer, step, 1);
  completion->pass.id = planned->index + 1;
  completion->gpu_ms = fmax(gpu_timer_ms(frame->slot->timer, step), 0);
  if (planned->pass->type == PASS_DOWNLOAD)
    completion->contents = feed_buffer_of(frame->edition->feed, step, slot_number(run, frame->serial))->plane;
}

static void describe_showing(weft_run *run, const frame *frame, weft_completion *completion) {
  weft_showing showing = completion->showing = frame->showing;
  completion->gpu_ms = frame->gpu_seconds * 1e3;
  run->stats.summary.missed += showing.missed;
  run->stats.summary.uneven += showing.uneven;
  if (showing.refreshes && (showing.missed || frame->desc.present_at > 0))
    run->clock.slip = fmax(run->clock.slip + showing.refreshes / run->desc.refresh - run->clock.interval,
                           -showing.interval);
  run->clock.interval = showing.interval;
}

/* The frame's reference to its edition passes to `shown`. */
static void retire(weft_run *run, const frame *frame) {
  stats_count_frame(run, frame);
  traced_frame(run, frame);
  landings_sweep(&run->depot, frame->edition == run->latest ? run->latest->graph : NULL, frame->serial);
  if (frame->first) {
    gpu_commands_destroy(frame->edition->fills);
    frame->edition->fills = NULL;
  }
  edition_release(run, run->shown.edition);
  run->shown = *frame;
}

weft_status weft_run_next(weft_run *run, double seconds, weft_completion *completion, weft_error *error) {
  *completion = (weft_completion){0};
  if (run->failure.code)
    return error_copy(error, &run->failure);
  frame *oldest = weft_run_pending(run) ? frame_at(run, run->retired + 1) : NULL;
  uint32_t step = PLAN_NONE;
  uv_mutex_lock(&run->lock);
  completion->kind = wait_for_news(run, oldest, seconds < 0 ? INFINITY : clock_seconds() + seconds, &step);
  uv_mutex_unlock(&run->lock);
  if (oldest) {
    completion->frame = oldest->index;
    if (completion->kind == WEFT_COMPLETION_PASS)
      describe_pass(run, oldest, step, completion);
    if (completion->kind == WEFT_COMPLETION_FRAME && run->pacing.pacer)
      describe_showing(run, oldest, completion);
    if (completion->kind == WEFT_COMPLETION_FRAME)
      retire(run, oldest);
  }
  if (!run->failure.code)
    gpu_device_check(run->device, &run->failure);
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
