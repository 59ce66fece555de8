/* Which channel each step runs on.
 *
 * Two compute passes want the same cores, so a second queue gains them nothing that sharing a barrier does
 * not. What the compute channel can hide is compute work behind raster work that it does not depend on,
 * and that does not depend on it. */
#include "plan/planner.h"

enum { TRACKED = 64 }; /* raster steps whose independence is worked out: a bit each */

typedef struct raster_set {
  uint32_t steps[TRACKED];
  int count;
} raster_set;

static raster_set heaviest_raster(const weft_plan *plan) {
  raster_set set = {0};
  const plan_step *steps = plan->steps.items;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    if (!pass_policy_of(steps[i].pass)->rasterizes)
      continue;
    if (set.count < TRACKED) {
      set.steps[set.count++] = i;
      continue;
    }
    int lightest = 0;
    for (int j = 1; j < TRACKED; j++)
      if (steps[set.steps[j]].cost_ms < steps[set.steps[lightest]].cost_ms)
        lightest = j;
    if (steps[i].cost_ms > steps[set.steps[lightest]].cost_ms)
      set.steps[lightest] = i;
  }
  return set;
}

/* For each step, the bits of the raster steps that come before or after it by some chain of dependencies. */
static uint64_t *find_related(planner *planner, const raster_set *set) {
  const weft_plan *plan = planner->plan;
  uint64_t *before = SCRATCH(planner, uint64_t, plan->steps.count);
  uint64_t *after = SCRATCH(planner, uint64_t, plan->steps.count);
  if (!before || !after)
    return NULL;
  for (int bit = 0; bit < set->count; bit++)
    before[set->steps[bit]] = after[set->steps[bit]] = UINT64_C(1) << bit;
  for (uint32_t i = 0; i < plan->steps.count; i++)
    for (uint32_t j = 0; j < plan->steps.items[i].after_count; j++)
      before[i] |= before[plan->steps.items[i].after[j]];
  for (uint32_t i = plan->steps.count; i-- > 0;) {
    for (uint32_t j = 0; j < plan->steps.items[i].after_count; j++)
      after[plan->steps.items[i].after[j]] |= after[i];
    before[i] |= after[i];
  }
  return before;
}

static int move_hidden_compute(planner *planner) {
  weft_plan *plan = planner->plan;
  raster_set set = heaviest_raster(plan);
  const uint64_t *related = set.count ? find_related(planner, &set) : NULL;
  if (!related)
    return set.count ? -1 : 0;
  int moved = 0;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    plan_step *step = &plan->steps.items[i];
    if (!pass_policy_of(step->pass)->can_hide || step->reason != CHOSEN_BY_DEFAULT || step->pass->desc.once)
      continue;
    float cover_ms = 0;
    for (int bit = 0; bit < set.count; bit++)
      cover_ms += related[i] >> bit & 1 ? 0 : plan->steps.items[set.steps[bit]].cost_ms;
    if (cover_ms > 2 * HANDOFF_MS) {
      step->channel = CHANNEL_COMPUTE;
      step->reason = CHOSEN_FOR_OVERLAP;
      moved++;
    }
  }
  return moved;
}

static void assign(plan_step *step, int channel, channel_reason reason) {
  bool fits = step->pass->fits & 1 << channel;
  step->channel = (uint8_t)(fits ? channel : CHANNEL_RENDER);
  step->reason = (uint8_t)(fits ? reason : CHOSEN_FOR_ABILITY);
}

static void assign_usual(const weft_plan *plan, plan_step *step) {
  int usual = pass_policy_of(step->pass)->channel;
  if (plan->serial)
    assign(step, CHANNEL_RENDER, CHOSEN_BY_SERIAL);
  else if (step->pass->desc.channel)
    assign(step, (int)step->pass->desc.channel - 1, CHOSEN_BY_USER);
  else
    assign(step, usual, is_transfer_channel(usual) ? CHOSEN_FOR_TRANSFER : CHOSEN_BY_DEFAULT);
}

int plan_assign_channels(planner *planner, bool overlap) {
  weft_plan *plan = planner->plan;
  for (uint32_t i = 0; i < plan->steps.count; i++)
    assign_usual(plan, &plan->steps.items[i]);
  if (plan->serial)
    return 0;
  int moved = overlap ? move_hidden_compute(planner) : 0;
  /* A fill stands just before the pass that first needs it. */
  for (uint32_t i = plan->steps.count - 1; i-- > 0;)
    if (plan->steps.items[i].index == PLAN_NONE)
      assign(&plan->steps.items[i], plan->steps.items[i + 1].channel, CHOSEN_BY_FIRST_USER);
  return moved;
}
