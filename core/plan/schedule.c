/* Settles the channels and the groups, and puts the steps in execution order. */
#include "plan/planner.h"

#include <string.h>

/* The model is rough, so a second queue has to promise this much. */
#define WORTHWHILE_RATIO 0.95f

static float choose_groups(planner *planner) {
  int moved = plan_assign_channels(planner, true);
  float overlapped_ms = moved < 0 ? -1 : plan_form_groups(planner);
  if (moved <= 0 || overlapped_ms < 0)
    return overlapped_ms;
  plan_assign_channels(planner, false);
  float plain_ms = plan_form_groups(planner);
  if (overlapped_ms >= plain_ms * WORTHWHILE_RATIO)
    return plain_ms;
  return plan_assign_channels(planner, true) < 0 ? -1 : plan_form_groups(planner);
}

/* Sorts the steps by group, and drops the groups that were left empty. */
static bool reorder(planner *planner) {
  weft_plan *plan = planner->plan;
  uint32_t count = plan->steps.count, groups = 0, next = 0;
  uint32_t *new_step = SCRATCH(planner, uint32_t, count), *new_group = SCRATCH(planner, uint32_t, count);
  const plan_step *written = arena_copy(&planner->scratch, plan->steps.items, count, sizeof *written);
  if (!new_step || !new_group || !written)
    return false;
  for (uint32_t i = 0; i < plan->groups.count; i++) {
    plan_group group = plan->groups.items[i];
    new_group[i] = groups;
    if (group.step_count)
      plan->groups.items[groups++] = (plan_group){.first_step = next, .channel = group.channel};
    next += group.step_count;
  }
  plan->groups.count = groups;
  for (uint32_t i = 0; i < count; i++) {
    plan_group *group = &plan->groups.items[new_group[written[i].group]];
    new_step[i] = group->first_step + group->step_count++;
    plan_step *step = &plan->steps.items[new_step[i]];
    *step = written[i];
    step->group = new_group[step->group];
    for (uint32_t j = 0; j < step->after_count; j++)
      step->after[j] = new_step[step->after[j]];
    if (step->index != PLAN_NONE)
      plan->step_of[step->index] = new_step[i];
  }
  return true;
}

/* Follows a frame's dependencies across channels: what each group needs, knows, and when it runs. */
static void follow(planner *planner, uint32_t index, moment *known, float *free_ms) {
  weft_plan *plan = planner->plan;
  plan_group *group = &plan->groups.items[index];
  float cost_ms = BARRIER_MS;
  group->start_ms = *free_ms;
  for (uint32_t i = group->first_step; i < group->first_step + group->step_count; i++) {
    const plan_step *step = &plan->steps.items[i];
    cost_ms += step->cost_ms;
    for (uint32_t j = 0; j < step->after_count; j++) {
      const plan_step *before = &plan->steps.items[step->after[j]];
      if (before->channel == group->channel)
        continue;
      uint32_t *need = &planner->needs[index].at[before->channel];
      *need = MAX(*need, plan->groups.count + before->group + 1);
      moment_join(known, &planner->known[before->group]);
      known->at[before->channel] = MAX(known->at[before->channel], before->group + 1);
      group->start_ms = MAX(group->start_ms, plan->groups.items[before->group].end_ms + HANDOFF_MS);
    }
  }
  *free_ms = group->end_ms = group->start_ms + cost_ms;
  /* What came earlier on its own channel is only a barrier away. */
  known->at[group->channel] = index;
  planner->known[index] = *known;
}

bool plan_schedule(planner *planner) {
  weft_plan *plan = planner->plan;
  if (choose_groups(planner) < 0 || !reorder(planner))
    return false;
  planner->known = SCRATCH(planner, moment, plan->groups.count);
  planner->needs = SCRATCH(planner, moment, plan->groups.count);
  float *chain_ms = SCRATCH(planner, float, plan->steps.count), free_ms[CHANNEL_COUNT] = {0};
  if (!planner->known || !planner->needs || !chain_ms)
    return false;
  moment known[CHANNEL_COUNT] = {0};
  for (uint32_t i = 0; i < plan->groups.count; i++)
    follow(planner, i, &known[plan->groups.items[i].channel], &free_ms[plan->groups.items[i].channel]);
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    for (uint32_t j = 0; j < step->after_count; j++)
      chain_ms[i] = MAX(chain_ms[i], chain_ms[step->after[j]]);
    chain_ms[i] += step->cost_ms + BARRIER_MS;
    plan->summary.critical_ms = MAX(plan->summary.critical_ms, chain_ms[i]);
  }
  return true;
}
