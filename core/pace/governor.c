/* Sheds work at once, and takes it back slowly. */
#include "base/error.h"
#include "weft/pace.h"

#include <math.h>
#include <stdlib.h>

#define SCALE_STEP (1.0 / 16) /* each change rebuilds the graph, so there are few */
#define TOO_DEAR 0.9          /* of the budget, for DEAR_FRAMES in a row */
#define AIM 0.8
#define CALM_SECONDS 2.0

enum { DEAR_FRAMES = 3 };

struct weft_governor {
  weft_governor_desc desc;
  double sensed_at[WEFT_THERMAL_CRITICAL + 1];
  double scale;
  uint32_t dear_frames;
  double calm_since, extreme; /* the cheapest of the dear frames, or the dearest of the calm ones */
};

weft_status weft_governor_create(const weft_governor_desc *desc, weft_governor **governor,
                                 weft_error *error) {
  weft_governor_desc full = desc ? *desc : (weft_governor_desc){0};
  full.hold = full.hold > 0 ? full.hold : 5;
  full.max_scale = full.max_scale > 0 ? full.max_scale : 1;
  full.min_scale = full.min_scale > 0 ? full.min_scale : full.max_scale;
  *governor = NULL;
  if (full.min_scale > full.max_scale)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the least scale, %g, is above the greatest", full.min_scale);
  *governor = malloc(sizeof **governor);
  if (!*governor)
    return fail_memory(error);
  **governor = (weft_governor){.desc = full, .scale = full.max_scale};
  for (int state = 0; state <= WEFT_THERMAL_CRITICAL; state++)
    (*governor)->sensed_at[state] = -INFINITY;
  return WEFT_OK;
}

void weft_governor_destroy(weft_governor *governor) {
  free(governor);
}

/* The worst that has been sensed lately. */
weft_thermal weft_governor_state(weft_governor *governor, double now, weft_thermal sensed) {
  int state = WEFT_THERMAL_CRITICAL;
  governor->sensed_at[sensed] = now;
  while (now - governor->sensed_at[state] >= governor->desc.hold)
    state--;
  return (weft_thermal)state;
}

/* A frame's cost goes with its area. */
static void rescale(weft_governor *governor, double now, double budget) {
  double fitting = governor->scale * sqrt(AIM * budget / governor->extreme);
  governor->scale = fmin(fmax(floor(fitting / SCALE_STEP) * SCALE_STEP, governor->desc.min_scale),
                         governor->desc.max_scale);
  governor->dear_frames = 0;
  governor->calm_since = now;
  governor->extreme = 0;
}

/* A frame that was started at an earlier scale says nothing of the present one. */
double weft_governor_scale(weft_governor *governor, double now, double scale, double cost, double budget) {
  if (scale != governor->scale)
    return governor->scale;
  if (cost > TOO_DEAR * budget) {
    governor->extreme = governor->dear_frames++ ? fmin(governor->extreme, cost) : cost;
    if (governor->dear_frames == DEAR_FRAMES)
      rescale(governor, now, budget);
    return governor->scale;
  }
  if (governor->dear_frames || cost > AIM * budget) {
    governor->dear_frames = 0;
    governor->calm_since = now;
    governor->extreme = 0;
    return governor->scale;
  }
  governor->extreme = fmax(governor->extreme, fmax(cost, 1e-9));
  if (now - governor->calm_since >= CALM_SECONDS) {
    rescale(governor, now, budget);
    governor->scale = fmax(governor->scale, scale);
  }
  return governor->scale;
}
