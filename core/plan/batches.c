/* Cuts each channel into batches: one starts at every wait that nothing else implies, and one ends wherever
 * another channel or the host is waiting. */
#include "plan/planner.h"

/* What is finished, across two frames, once the group that ends at `when` on `channel` is. */
static moment finished_by(const planner *planner, const moment *reached, int channel, uint32_t when) {
  uint32_t count = planner->plan->groups.count;
  moment finished = when > count ? reached[when - count - 1] : planner->known[when - 1];
  finished.at[channel] = when;
  return finished;
}

/* Zeroes the needs that the channel has met already or that another need implies, and adds the rest to `met`.
 */
static void prune(const planner *planner, const moment *reached, moment *needs, moment *met) {
  moment implied = *met;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    if (needs->at[c] <= met->at[c])
      continue;
    moment finished = finished_by(planner, reached, c, needs->at[c]);
    finished.at[c] = 0;
    moment_join(&implied, &finished);
  }
  for (int c = 0; c < CHANNEL_COUNT; c++)
    needs->at[c] = needs->at[c] > implied.at[c] ? needs->at[c] : 0;
  *met = implied;
  moment_join(met, needs);
}

static uint32_t group_at(const weft_plan *plan, uint32_t when) {
  return when - 1 - (when > plan->groups.count ? plan->groups.count : 0);
}

static void mark_cuts(planner *planner, moment *reached, bool *starts, bool *ends) {
  const weft_plan *plan = planner->plan;
  moment met[CHANNEL_COUNT] = {0};
  /* Each channel starts a frame knowing what it knew at the end of the last. */
  for (uint32_t i = 0; i < plan->groups.count; i++)
    met[plan->groups.items[i].channel] = planner->known[i];
  for (uint32_t i = 0; i < plan->groups.count; i++) {
    moment *needs = &planner->needs[i];
    prune(planner, reached, needs, &met[plan->groups.items[i].channel]);
    reached[i] = met[plan->groups.items[i].channel];
    for (int c = 0; c < CHANNEL_COUNT; c++)
      if (needs->at[c])
        starts[i] = ends[group_at(plan, needs->at[c])] = true;
  }
  for (const plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
    starts[step->group] |= step->gated;
    ends[step->group] |= step->pass->desc.signal_count > 0;
  }
}

static void set_waits(const planner *planner, plan_batch *batch) {
  const weft_plan *plan = planner->plan;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    uint32_t when = planner->needs[batch->first_group].at[c];
    batch->waits[c] = batch->waits_previous[c] = PLAN_NONE;
    if (when)
      (when > plan->groups.count ? batch->waits : batch->waits_previous)[c] =
          plan->groups.items[group_at(plan, when)].batch;
  }
}

bool plan_cut_batches(planner *planner) {
  weft_plan *plan = planner->plan;
  moment *reached = SCRATCH(planner, moment, plan->groups.count);
  bool *starts = SCRATCH(planner, bool, plan->groups.count),
       *ends = SCRATCH(planner, bool, plan->groups.count);
  if (!reached || !starts || !ends)
    return false;
  mark_cuts(planner, reached, starts, ends);
  plan_group *open[CHANNEL_COUNT] = {0}; /* the last group of a batch that may go on */
  for (uint32_t i = 0; i < plan->groups.count; i++) {
    plan_group *group = &plan->groups.items[i], *last = starts[i] ? NULL : open[group->channel];
    group->next = PLAN_NONE;
    group->batch = last ? last->batch : plan->batches.count;
    open[group->channel] = ends[i] ? NULL : group;
    if (last) {
      last->next = i;
      continue;
    }
    plan_batch *batch = LIST_ADD(&plan->arena, plan->batches);
    if (!batch)
      return false;
    *batch = (plan_batch){
        .channel = group->channel, .ordinal = plan->batch_counts[group->channel]++, .first_group = i};
  }
  for (uint32_t i = 0; i < plan->batches.count; i++)
    set_waits(planner, &plan->batches.items[i]);
  return true;
}
