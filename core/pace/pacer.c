/* The pacer counts in refreshes. Each frame has an ideal place, one step after the last one's, and is due at
 * the refresh at or before it; so a fractional step gives a strict cadence that never drifts. A late frame
 * moves the ideal with it, which holds it for its full time. */
#include "base/error.h"
#include "base/number.h"
#include "weft/pace.h"

#include <math.h>
#include <stdlib.h>

/* A miss makes frames start a refresh earlier, and each frame then keeps this share of that caution. */
#define CAUTION_KEPT 0.9995

#define ROUNDING 1e-6
#define SAFETY 1.25            /* times the dearest recent frame, ... */
#define SAFETY_SECONDS 0.002   /* ... and this much more, is how early a frame starts */
#define HEADROOM_SECONDS 0.001 /* that frames must leave at a higher rate, for it to be tried */
#define LEAST_PATIENCE 2.0     /* seconds of such frames before that; it doubles when a climb fails */
#define MOST_PATIENCE 64.0
#define FAILED_CLIMB 5.0 /* a drop this soon after a climb */
#define FOLLOWING 0.25   /* of each error in the display's phase */

enum { RECENT = 32, OVERRUNS = 3 }; /* that many overruns within a second, or in a row, lower the rate */

/* Chooses an automatic rate. Its costs are in refreshes. */
typedef struct chooser {
  double divisor;                                      /* the refreshes that each frame gets */
  double overrun_at[OVERRUNS], overrun_cost[OVERRUNS]; /* of the last frames to need more than that */
  uint32_t overruns, in_a_row;
  double calm_since; /* from when every frame would have fitted a higher rate */
  double calm_cost;  /* the dearest of those frames */
  double patience, climbed_at;
} chooser;

struct weft_pacer {
  double refresh;
  double origin; /* the time of refresh 0 */
  weft_rate rate;
  chooser chooser;
  double costs[RECENT], caution;
  uint64_t frames;
  double ideal, target; /* of the last frame to finish */
  double step;          /* that led to it; 0 if it was asked for at a time */
  bool missed;
  double shown; /* the refresh at which the last frame appeared */
  double held;  /* for how many the one before it stayed */
};

weft_status weft_pacer_create(double refresh, weft_pacer **pacer, weft_error *error) {
  *pacer = NULL;
  if (!(refresh >= 1 && refresh <= 10000))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a display refreshes 1 to 10000 times a second, not %g",
                refresh);
  *pacer = malloc(sizeof **pacer);
  if (!*pacer)
    return fail_memory(error);
  **pacer = (weft_pacer){.refresh = refresh,
                         .chooser = {.divisor = 1, .patience = LEAST_PATIENCE, .climbed_at = -INFINITY}};
  return WEFT_OK;
}

void weft_pacer_destroy(weft_pacer *pacer) {
  free(pacer);
}

void weft_pacer_set_rate(weft_pacer *pacer, weft_rate rate) {
  pacer->rate = rate;
}

/* The refreshes from one frame to the next. An automatic rate takes a whole number of them. */
static double step_of(const weft_pacer *pacer) {
  double asked = pacer->rate.fps > 0 ? fmax(pacer->refresh / pacer->rate.fps, 1) : 1;
  return pacer->rate.automatic ? fmax(ceil(asked - 0.01), pacer->chooser.divisor) : asked;
}

static double refresh_at(const weft_pacer *pacer, double time) {
  return (time - pacer->origin) * pacer->refresh;
}

static double time_of(const weft_pacer *pacer, double refresh) {
  return pacer->origin + refresh / pacer->refresh;
}

static double next_ideal(const weft_pacer *pacer, double at) {
  if (at > 0)
    return fmax(round(refresh_at(pacer, at)), pacer->frames ? pacer->target + 1 : 0);
  return pacer->frames ? pacer->ideal + step_of(pacer) : 0;
}

/* Nothing is known of the first frame's cost, so it starts at once. */
double weft_pacer_start(const weft_pacer *pacer, double at) {
  double dearest = pacer->frames ? 0 : INFINITY;
  for (int i = 0; i < RECENT; i++)
    dearest = fmax(dearest, pacer->costs[i]);
  return time_of(pacer, floor(next_ideal(pacer, at) + ROUNDING)) - dearest * SAFETY - SAFETY_SECONDS -
         pacer->caution;
}

/* The rate drops only as far as the cheapest of the overruns needs, so that one hitch does not set it. */
static void note_overrun(chooser *chooser, double now, double refreshes) {
  chooser->overrun_at[chooser->overruns % OVERRUNS] = now;
  chooser->overrun_cost[chooser->overruns++ % OVERRUNS] = refreshes;
  bool lasting =
      ++chooser->in_a_row >= OVERRUNS ||
      (chooser->overruns >= OVERRUNS && now - chooser->overrun_at[chooser->overruns % OVERRUNS] <= 1);
  if (!lasting)
    return;
  for (int i = 0; i < OVERRUNS; i++)
    refreshes = fmin(refreshes, chooser->overrun_cost[i]);
  chooser->divisor = ceil(refreshes);
  chooser->overruns = chooser->in_a_row = 0;
  chooser->patience =
      now - chooser->climbed_at < FAILED_CLIMB ? fmin(2 * chooser->patience, MOST_PATIENCE) : LEAST_PATIENCE;
}

/* The rate climbs once frames have long been calm, and then as far as the dearest of them allows. */
static void choose_divisor(weft_pacer *pacer, double now, double cost) {
  chooser *chooser = &pacer->chooser;
  double needed = (cost + HEADROOM_SECONDS) * pacer->refresh;
  if (cost * pacer->refresh > chooser->divisor + ROUNDING)
    note_overrun(chooser, now, cost * pacer->refresh);
  else
    chooser->in_a_row = 0;
  chooser->calm_cost = fmax(chooser->calm_cost, needed);
  bool calm = needed <= chooser->divisor - 1;
  if (calm && now - chooser->calm_since < chooser->patience)
    return;
  if (calm) {
    chooser->divisor = ceil(chooser->calm_cost);
    chooser->climbed_at = now;
  }
  chooser->calm_since = now;
  chooser->calm_cost = 0;
}

double weft_pacer_finish(weft_pacer *pacer, double at, double done, double cost) {
  double ideal = next_ideal(pacer, at);
  double due = floor(ideal + ROUNDING);
  pacer->step = at > 0 ? 0 : step_of(pacer);
  pacer->target = fmax(due, ceil(refresh_at(pacer, done) - ROUNDING));
  pacer->missed = pacer->target > due && (pacer->frames || at > 0);
  pacer->ideal = pacer->target > due ? pacer->target : ideal;
  pacer->caution = pacer->missed ? 1 / pacer->refresh : pacer->caution * CAUTION_KEPT;
  pacer->costs[pacer->frames++ % RECENT] = cost;
  choose_divisor(pacer, done, cost);
  return time_of(pacer, pacer->target);
}

/* A frame is uneven if the last was held for a time that is neither the step, rounded either way, nor that of
 * the frame before. */
weft_showing weft_pacer_show(weft_pacer *pacer, double time) {
  double late = fmax(round(refresh_at(pacer, time)) - pacer->target, 0);
  pacer->target += late;
  pacer->ideal += late;
  double held = pacer->frames > 1 ? pacer->target - pacer->shown : 0;
  bool unexplained = pacer->step > 0 && fabs(held - pacer->step) > 1 - ROUNDING;
  weft_showing showing = {.time = time,
                          .interval = step_of(pacer) / pacer->refresh,
                          .refreshes = (uint32_t)fmin(held, UINT32_MAX),
                          .missed = pacer->missed || late > 0,
                          .uneven = held > 0 && unexplained && held != pacer->held};
  pacer->shown = pacer->target;
  pacer->held = held;
  return showing;
}

void weft_pacer_follow(weft_pacer *pacer, double time) {
  pacer->origin += FOLLOWING * (time - time_of(pacer, round(refresh_at(pacer, time))));
}
