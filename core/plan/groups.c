/* List scheduling on the cost model's clock. Whichever channel can start soonest takes the steps that are
 * ready for it, lowest written first, as one group. */
#include "plan/planner.h"

#include <math.h>

/* Sharing a barrier saves microseconds, and every step of a group holds its memory at once. So a group of
 * two or more closes when it has brought this many bytes to life. */
#define GROUP_BIRTH_BYTES (UINT64_C(64) << 20)

typedef struct entry {
  float key;
  uint32_t step;
} entry;

typedef LIST(entry) queue; /* a binary heap, by key and then by step */

typedef struct step_state {
  uint32_t unmet;      /* dependencies not yet in a group */
  uint32_t first_next; /* where its successors start in `successors` */
  float ready_ms;
  bool feeds;          /* the other shader channel is waiting for it, or for what follows it here */
  uint64_t born, read; /* bytes of frame-long resources that it is the first to use, and the others */
} step_state;

typedef struct channel_state {
  queue coming;   /* by the time at which they will be ready */
  queue ready[2]; /* by step; those that feed are in the second, and go first */
  float free_ms;
  uint32_t last_group;
} channel_state;

typedef struct group_state {
  uint32_t before; /* on its channel */
  uint32_t epoch;  /* how many gates have opened, its own included */
  bool plain;      /* nothing in it is gated, or has to do with another channel */
} group_state;

typedef struct grouper {
  planner *planner;
  plan_step *steps;
  step_state *states;
  uint32_t *successors;
  group_state *groups;
  channel_state channels[CHANNEL_COUNT];
  uint32_t epoch;
} grouper;

static bool precedes(entry a, entry b) {
  return a.key < b.key || (a.key == b.key && a.step < b.step);
}

static void push(grouper *grouper, queue *queue, entry added) {
  if (!LIST_EXTEND(&grouper->planner->scratch, *queue))
    return;
  uint32_t at = queue->count - 1;
  for (; at && precedes(added, queue->items[(at - 1) / 2]); at = (at - 1) / 2)
    queue->items[at] = queue->items[(at - 1) / 2];
  queue->items[at] = added;
}

static uint32_t pop(queue *queue) {
  uint32_t top = queue->items[0].step, at = 0;
  entry last = queue->items[--queue->count];
  for (uint32_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
    child += child + 1 < queue->count && precedes(queue->items[child + 1], queue->items[child]);
    if (!precedes(queue->items[child], last))
      break;
    queue->items[at] = queue->items[child];
  }
  queue->items[at] = last;
  return top;
}

static bool list_successors(grouper *grouper, uint32_t count) {
  step_state *states = grouper->states;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t j = 0; j < grouper->steps[i].after_count; j++)
      states[grouper->steps[i].after[j]].first_next++;
  for (uint32_t i = 1; i <= count; i++)
    states[i].first_next += states[i - 1].first_next;
  grouper->successors = SCRATCH(grouper->planner, uint32_t, states[count].first_next);
  for (uint32_t i = count; grouper->successors && i-- > 0;) {
    const plan_step *step = &grouper->steps[i];
    states[i].unmet = step->after_count;
    for (const uint32_t *before = step->after; before < step->after + step->after_count; before++) {
      grouper->successors[--states[*before].first_next] = i;
      states[*before].feeds |= grouper->steps[*before].channel == step->channel
                                   ? states[i].feeds
                                   : !is_transfer_channel(step->channel);
    }
  }
  return grouper->successors;
}

static bool weigh_steps(grouper *grouper, uint32_t count) {
  planner *planner = grouper->planner;
  bool *alive = SCRATCH(planner, bool, planner->graph->resources.count);
  for (uint32_t i = 0; alive && i < count; i++)
    FOR_EACH_USE(use, grouper->steps[i].pass) {
      if (planner->plan->resources[use->resource].storage != STORAGE_SHARED)
        continue;
      *(alive[use->resource] ? &grouper->states[i].read : &grouper->states[i].born) +=
          planner->graph->resources.items[use->resource].bytes;
      alive[use->resource] = true;
    }
  return alive;
}

static void release(grouper *grouper, uint32_t step) {
  if (!grouper->steps[step].gated && !grouper->planner->plan->serial)
    push(grouper, &grouper->channels[grouper->steps[step].channel].coming,
         (entry){grouper->states[step].ready_ms, step});
}

/* Makes a group of `members` at the end of their channel. */
static void add_group(grouper *grouper, const uint32_t *members, uint32_t count, float start_ms) {
  weft_plan *plan = grouper->planner->plan;
  uint32_t index = plan->groups.count++;
  int channel = grouper->steps[members[0]].channel;
  group_state state = {grouper->channels[channel].last_group, grouper->epoch, true};
  float end_ms = start_ms + BARRIER_MS;
  for (uint32_t i = 0; i < count; i++) {
    plan_step *step = &grouper->steps[members[i]];
    step->group = index;
    end_ms += step->cost_ms;
    state.plain &= !step->gated && !grouper->states[members[i]].feeds && !step->pass->desc.signal_count;
    for (uint32_t j = 0; j < step->after_count; j++)
      state.plain &= grouper->steps[step->after[j]].channel == channel;
  }
  grouper->groups[index] = state;
  plan->groups.items[index] =
      (plan_group){.step_count = count, .channel = (uint8_t)channel, .start_ms = start_ms, .end_ms = end_ms};
  grouper->channels[channel].free_ms = end_ms;
  grouper->channels[channel].last_group = index;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t at = grouper->states[members[i]].first_next;
         at < grouper->states[members[i] + 1].first_next; at++) {
      uint32_t next = grouper->successors[at];
      float ready_ms = end_ms + (grouper->steps[next].channel == channel ? 0 : HANDOFF_MS);
      grouper->states[next].ready_ms = MAX(grouper->states[next].ready_ms, ready_ms);
      if (--grouper->states[next].unmet == 0)
        release(grouper, next);
    }
}

static float earliest_start(const channel_state *channel) {
  if (channel->ready[0].count || channel->ready[1].count)
    return channel->free_ms;
  return channel->coming.count ? MAX(channel->free_ms, channel->coming.items[0].key) : INFINITY;
}

/* Returns how many steps it has put in a group: none if no channel has any to take. */
static uint32_t take_ready(grouper *grouper, uint32_t *members) {
  channel_state *channel = grouper->channels;
  float start_ms = earliest_start(channel);
  for (int c = 1; c < CHANNEL_COUNT; c++) {
    float other_ms = earliest_start(&grouper->channels[c]);
    if (other_ms < start_ms) {
      channel = &grouper->channels[c];
      start_ms = other_ms;
    }
  }
  while (channel->coming.count && channel->coming.items[0].key <= start_ms) {
    uint32_t step = pop(&channel->coming);
    push(grouper, &channel->ready[grouper->states[step].feeds], (entry){0, step});
  }
  queue *ready = &channel->ready[channel->ready[1].count > 0];
  uint32_t count = 0;
  for (uint64_t born = 0; ready->count && (count < 2 || born < GROUP_BIRTH_BYTES); count++) {
    members[count] = pop(ready);
    born += grouper->states[members[count]].born;
  }
  if (count)
    add_group(grouper, members, count, start_ms);
  return count;
}

/* When nothing else can run, the first step left is gated, and all written before it have their place. So
 * nothing waits for the host that need not. A serial plan takes every step this way. */
static void open_gate(grouper *grouper, uint32_t step) {
  grouper->epoch++;
  float free_ms = grouper->channels[grouper->steps[step].channel].free_ms;
  add_group(grouper, &step, 1, MAX(free_ms, grouper->states[step].ready_ms));
}

/* A step that brings more memory to life than it could free runs as late as its readers allow. */
static void delay(grouper *grouper, uint32_t index) {
  plan_step *step = &grouper->steps[index];
  const step_state *state = &grouper->states[index];
  if (!state->born || state->born < state->read || state->feeds || step->gated || pass_has_effect(step->pass))
    return;
  uint32_t reader = PLAN_NONE;
  for (uint32_t at = state->first_next; at < state[1].first_next; at++) {
    const plan_step *next = &grouper->steps[grouper->successors[at]];
    if (next->channel != step->channel)
      return;
    reader = MIN(reader, next->group);
  }
  uint32_t target = reader == PLAN_NONE ? step->group : grouper->groups[reader].before;
  if (target == step->group || !grouper->groups[target].plain ||
      grouper->groups[target].epoch != grouper->groups[step->group].epoch)
    return;
  grouper->planner->plan->groups.items[step->group].step_count--;
  grouper->planner->plan->groups.items[target].step_count++;
  step->group = target;
}

/* Frames overlap, so transfers cost a frame nothing unless their channel is the busiest. Returns the time
 * without them. */
static float predict_frame_ms(weft_plan *plan) {
  float first_ms = INFINITY, last_ms = 0, loads[CHANNEL_COUNT] = {0}, frame_ms = 0;
  for (const plan_group *group = plan->groups.items; group < plan->groups.items + plan->groups.count;
       group++) {
    loads[group->channel] += group->end_ms - group->start_ms;
    frame_ms = MAX(frame_ms, loads[group->channel]);
    if (!is_transfer_channel(group->channel)) {
      first_ms = MIN(first_ms, group->start_ms);
      last_ms = MAX(last_ms, group->end_ms);
    }
  }
  plan->summary.frame_ms = MAX(frame_ms, last_ms - first_ms);
  return MAX(last_ms - first_ms, 0);
}

float plan_form_groups(planner *planner) {
  weft_plan *plan = planner->plan;
  uint32_t count = plan->steps.count, *members = SCRATCH(planner, uint32_t, count);
  grouper grouper = {.planner = planner,
                     .steps = plan->steps.items,
                     .states = SCRATCH(planner, step_state, count + 1),
                     .groups = SCRATCH(planner, group_state, count)};
  if (!plan->groups.items)
    plan->groups.items = ARENA_NEW(&plan->arena, plan_group, count);
  plan->groups.count = 0;
  if (!members || !grouper.states || !grouper.groups || !plan->groups.items ||
      !list_successors(&grouper, count) || !weigh_steps(&grouper, count))
    return -1;
  for (uint32_t i = 0; i < count; i++) {
    grouper.steps[i].group = PLAN_NONE;
    if (!grouper.states[i].unmet)
      release(&grouper, i);
  }
  for (uint32_t first = 0; first < count && !planner->scratch.failed;)
    if (grouper.steps[first].group != PLAN_NONE)
      first++;
    else if (!take_ready(&grouper, members) && !planner->scratch.failed)
      open_gate(&grouper, first);
  if (planner->scratch.failed)
    return -1;
  for (uint32_t i = count; !plan->serial && i-- > 0;)
    delay(&grouper, i);
  return predict_frame_ms(plan);
}
