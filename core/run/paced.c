/* Paced frames, on the submit thread. They run one at a time: each is released as late as is safe, and shown
 * at its refresh. */
#include "run/run.h"

#include <math.h>

/* How long the thread may watch the GPU without looking at anything else. */
#define GLANCE_SECONDS 0.05

weft_status paced_start(runner *run, weft_error *error) {
  pacing *pacing = &run->pacing;
  pacing->released = run->desc.refresh > 0 ? 0 : UINT64_MAX;
  if (pacing->released)
    return WEFT_OK;
  pacing->epoch = clock_seconds();
  if (run->desc.window.x11_display)
    TRY(gpu_screen_create(run->device, &run->desc.window, &pacing->screen, error));
  /* A display that tells when it shows a frame is given the frame half a refresh before. */
  pacing->lead = pacing->screen && gpu_screen_has_feedback(pacing->screen) ? 0.5 / run->desc.refresh : 0;
  return weft_pacer_create(run->desc.refresh, &pacing->pacer, error);
}

static double pacing_clock(const pacing *pacing) {
  return clock_seconds() - pacing->epoch;
}

static void show(runner *run, frame *frame) {
  pacing *pacing = &run->pacing;
  double time = pacing_clock(pacing);
  bool seen = false;
  weft_error error;
  if (frame->screen &&
      gpu_screen_present(pacing->screen, frame->screen, frame->desc.headroom, &seen, &error) != WEFT_OK)
    dispatch_fail(run, &error);
  trace_work(run->desc.trace, "frame", "present", pacing->epoch + time, frame->index);
  pacing->showing_seconds = seen ? 0 : pacing_clock(pacing) - time;
  if (seen) {
    time = pacing_clock(pacing);
    weft_pacer_follow(pacing->pacer, time);
  }
  frame->showing = weft_pacer_show(pacing->pacer, time);
  pacing->shown++;
  uv_async_send(&run->team->news);
}

/* Waits at most `seconds`, and only once every batch is submitted. */
static bool has_ended(runner *run, const frame *frame, double seconds, bool *watched) {
  bool ended = true;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    ended &= run->channels[c].sent >= frame_end(frame, c);
  *watched = ended;
  for (int c = 0; ended && c < CHANNEL_COUNT; c++)
    if (gpu_lanes_wait(run->lanes, c, frame_end(frame, c), seconds, &ended, NULL) != WEFT_OK)
      *watched = false;
  return ended;
}

/* Each of these returns how long until it has more to do. */

static double try_to_show(runner *run) {
  pacing *pacing = &run->pacing;
  if (pacing->shown < pacing->finished) {
    double wait = pacing->show_at - pacing->lead - pacing_clock(pacing);
    if (wait > 0)
      return wait;
    show(run, frame_at(run, pacing->finished));
    return 0;
  }
  if (pacing->ended == pacing->finished)
    return INFINITY;
  const frame *frame = frame_at(run, ++pacing->finished);
  double cost = fmax(frame->gpu_seconds + pacing->showing_seconds + pacing->lead, frame->host_seconds);
  pacing->show_at =
      weft_pacer_finish(pacing->pacer, frame->desc.present_at, pacing->ended_at + pacing->lead, cost);
  pacing->idle_until = pacing->epoch + pacing->show_at;
  return 0;
}

/* A window shows the frame's own image, so the next frame has to wait for that. */
static double try_to_release(runner *run) {
  pacing *pacing = &run->pacing;
  if (pacing->released == run->submitted ||
      pacing->released > (pacing->screen ? pacing->shown : pacing->finished))
    return INFINITY;
  frame *frame = frame_at(run, pacing->released + 1);
  weft_pacer_set_rate(pacing->pacer, frame->rate);
  double start = weft_pacer_start(pacing->pacer, frame->desc.present_at), now = pacing_clock(pacing);
  pacing->idle_until = fmax(pacing->idle_until, pacing->epoch + start);
  if (start > now)
    return start - now;
  frame->released_at = pacing->epoch + now;
  pacing->released++;
  return 0;
}

double paced_advance(runner *run) {
  pacing *pacing = &run->pacing;
  if (!pacing->pacer)
    return INFINITY;
  double wait = try_to_show(run);
  wait = wait > 0 ? fmin(wait, try_to_release(run)) : 0;
  if (wait <= 0 || pacing->ended == pacing->released)
    return wait;
  frame *frame = frame_at(run, pacing->released);
  bool watched;
  if (has_ended(run, frame, fmin(wait, GLANCE_SECONDS), &watched)) {
    pacing->ended_at = pacing_clock(pacing);
    frame->gpu_seconds = pacing->epoch + pacing->ended_at - frame->released_at;
    pacing->ended++;
  }
  return watched ? 0 : wait;
}
