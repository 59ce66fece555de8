#include "run/pacing.h"

#include "base/clock.h"
#include "base/trace.h"

#include <math.h>
#include <stdlib.h>

/* How long the submit thread may watch the GPU without looking at anything else. */
#define GLANCE_SECONDS 0.05

struct pacing {
  flight *flight;
  const gpu_lanes *lanes;
  weft_trace *trace;
  weft_pacer *pacer;
  gpu_screen *screen;
  double epoch; /* the pacer's time 0, on the monotonic clock */
  double lead;  /* by which the display must get a frame before its refresh */

  /* A frame is released, ends on the GPU, is given its refresh, and is shown. These are the last serials. */
  uint64_t released, ended, scheduled;
  _Atomic uint64_t shown;

  double ended_at; /* in the pacer's time, as is the next */
  double show_at;
  double showing_seconds; /* that the last presentation took */
  _Atomic double idle_until;
};

weft_status pacing_create(const weft_run_desc *settings, weft_device *device, flight *flight,
                          const gpu_lanes *lanes, pacing **made, weft_error *error) {
  pacing *pacing = *made = calloc(1, sizeof *pacing);
  if (!pacing)
    return fail_memory(error);
  pacing->flight = flight;
  pacing->lanes = lanes;
  pacing->trace = settings->trace;
  pacing->epoch = clock_seconds();
  if (settings->window.x11_display)
    TRY(gpu_screen_create(device, &settings->window, &pacing->screen, error));
  /* A display that tells when it shows a frame is given the frame half a refresh before. */
  if (pacing->screen && gpu_screen_has_feedback(pacing->screen))
    pacing->lead = 0.5 / settings->refresh;
  return weft_pacer_create(settings->refresh, &pacing->pacer, error);
}

void pacing_destroy(pacing *pacing, bool abandon) {
  if (!pacing)
    return;
  if (!abandon)
    gpu_screen_destroy(pacing->screen);
  weft_pacer_destroy(pacing->pacer);
  free(pacing);
}

bool pacing_has_released(const pacing *pacing, uint64_t serial) {
  return !pacing || serial <= pacing->released;
}

bool pacing_has_shown(const pacing *pacing, uint64_t serial) {
  return !pacing || serial <= pacing->shown;
}

double pacing_idle_until(const pacing *pacing) {
  return pacing ? pacing->idle_until : 0;
}

double pacing_shown_at(const pacing *pacing, weft_showing showing) {
  return pacing->epoch + showing.time;
}

const gpu_screen *pacing_screen(const pacing *pacing) {
  return pacing ? pacing->screen : NULL;
}

static double pacer_time(const pacing *pacing) {
  return clock_seconds() - pacing->epoch;
}

/* The host may reuse the frame as soon as it counts as shown. */
static void show(pacing *pacing, frame *frame) {
  double time = pacer_time(pacing);
  bool seen = false;
  weft_error error;
  if (frame->pace.screen &&
      gpu_screen_present(pacing->screen, frame->pace.screen, frame->desc.headroom, &seen, &error) != WEFT_OK)
    flight_fail(pacing->flight, &error);
  trace_work(pacing->trace, "frame", "present", pacing->epoch + time, frame->index);
  pacing->showing_seconds = seen ? 0 : pacer_time(pacing) - time;
  if (seen) {
    time = pacer_time(pacing);
    weft_pacer_follow(pacing->pacer, time);
  }
  frame->pace.showing = weft_pacer_show(pacing->pacer, time);
  pacing->shown++;
  monitor_wake_host(flight_monitor(pacing->flight));
}

/* The host and the GPU work side by side, so a frame costs what the slower of them has taken. */
static void schedule(pacing *pacing) {
  const frame *frame = flight_frame(pacing->flight, ++pacing->scheduled);
  double cost =
      fmax(frame->pace.gpu_seconds + pacing->showing_seconds + pacing->lead, frame->pace.host_seconds);
  pacing->show_at =
      weft_pacer_finish(pacing->pacer, frame->desc.present_at, pacing->ended_at + pacing->lead, cost);
  pacing->idle_until = pacing->epoch + pacing->show_at;
}

/* Each of the next three returns how long until it has more to do. */

static double try_to_show(pacing *pacing) {
  if (pacing->shown < pacing->scheduled) {
    double wait = pacing->show_at - pacing->lead - pacer_time(pacing);
    if (wait > 0)
      return wait;
    show(pacing, flight_frame(pacing->flight, pacing->scheduled));
    return 0;
  }
  if (pacing->ended == pacing->scheduled)
    return INFINITY;
  schedule(pacing);
  return 0;
}

/* A window shows the frame's own image, so the next frame has to wait for that. */
static double try_to_release(pacing *pacing) {
  if (pacing->released == flight_submitted(pacing->flight) ||
      pacing->released > (pacing->screen ? pacing->shown : pacing->scheduled))
    return INFINITY;
  frame *frame = flight_frame(pacing->flight, pacing->released + 1);
  weft_pacer_set_rate(pacing->pacer, frame->pace.rate);
  double start = weft_pacer_start(pacing->pacer, frame->desc.present_at);
  double now = pacer_time(pacing);
  pacing->idle_until = fmax(pacing->idle_until, pacing->epoch + start);
  if (start > now)
    return start - now;
  frame->released_at = pacing->epoch + now;
  pacing->released++;
  return 0;
}

/* This thread watches the timelines itself, since a watcher may be held up by the lock. It does so only once
 * the whole frame is sent, and until something else is due in `wait` seconds. */
static double try_to_end(pacing *pacing, double wait) {
  frame *frame = flight_frame(pacing->flight, pacing->released);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (flight_sent(pacing->flight, c) < frame->end[c])
      return wait;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    bool reached;
    if (gpu_lanes_wait(pacing->lanes, c, frame->end[c], fmin(wait, GLANCE_SECONDS), &reached, NULL))
      return wait;
    if (!reached)
      return 0;
  }
  pacing->ended_at = pacer_time(pacing);
  frame->pace.gpu_seconds = pacing->epoch + pacing->ended_at - frame->released_at;
  pacing->ended++;
  return 0;
}

double pacing_advance(pacing *pacing) {
  if (!pacing)
    return INFINITY;
  double wait = try_to_show(pacing);
  if (wait > 0)
    wait = fmin(wait, try_to_release(pacing));
  if (wait > 0 && pacing->ended < pacing->released)
    wait = try_to_end(pacing, wait);
  return wait;
}
