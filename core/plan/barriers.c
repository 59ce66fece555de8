/* Barriers, and the waits that span frames. Follows each part through the frame in execution order: a hazard
 * with an earlier use on the same channel becomes a barrier, and one on another channel a need.
 *
 * Resources that outlive a frame are followed through a rehearsal first, so that they start the real frame
 * as the one before left them. */
#include "plan/planner.h"

#include <string.h>

typedef struct part_state {
  moment read; /* when each channel last read what the last write left */
  sync_mask read_stages[CHANNEL_COUNT];
  uint32_t written; /* when; 0 if it has not been */
  sync_scope write;
  uint32_t barrier; /* from 1: the latest of this frame that bears on it */
  uint8_t write_channel, layout;
  bool shown; /* that barrier shows the write to its channel's readers */
} part_state;

typedef struct tracker {
  planner *planner;
  part_state *states;
  uint32_t *last_frame; /* for each resource with history: how far on the states of its other copy are */
  bool rehearsal;
  uint32_t group, now;
  plan_step *step;
} tracker;

/* Makes the group wait for another channel to reach a moment. */
static void need(const tracker *tracker, int channel, uint32_t moment) {
  uint32_t *needed = &tracker->planner->needs[tracker->group].at[channel];
  if (!tracker->rehearsal && channel != tracker->step->channel)
    *needed = MAX(*needed, moment);
}

/* Makes `last` take in `next` too, if they differ only in their parts and those make one box. */
static bool extend(plan_barrier *last, const plan_barrier *next) {
  if (last->resource != next->resource || last->previous != next->previous ||
      last->aliasing != next->aliasing || last->from_layout != next->from_layout ||
      last->to_layout != next->to_layout || memcmp(&last->from, &next->from, sizeof last->from) != 0 ||
      memcmp(&last->to, &next->to, sizeof last->to) != 0)
    return false;
  part_range *a = &last->parts, b = next->parts;
  if (a->mip == b.mip && a->mips == b.mips && a->layer + a->layers == b.layer)
    a->layers += b.layers;
  else if (a->layer == b.layer && a->layers == b.layers && a->mip + a->mips == b.mip)
    a->mips += b.mips;
  else
    return false;
  return true;
}

/* Returns its number, from 1; 0 if there is none. */
static uint32_t emit(const tracker *tracker, const plan_barrier *barrier) {
  weft_plan *plan = tracker->planner->plan;
  if (tracker->rehearsal || !barrier->from.stages)
    return 0;
  if (tracker->step->barrier_count && extend(&plan->barriers.items[plan->barriers.count - 1], barrier))
    return plan->barriers.count;
  plan_barrier *added = LIST_ADD(&plan->arena, plan->barriers);
  if (!added)
    return 0;
  *added = *barrier;
  tracker->step->barrier_count++;
  return plan->barriers.count;
}

static void widen(const tracker *tracker, const part_state *state, sync_scope scope) {
  if (state->barrier)
    scope_join(&tracker->planner->plan->barriers.items[state->barrier - 1].to, scope);
}

/* One barrier, before the first reader, serves every reader of a write on the writer's channel. */
static void read_part(const tracker *tracker, part_state *state, plan_barrier *barrier) {
  int channel = tracker->step->channel;
  if (state->written && state->write_channel != channel) {
    need(tracker, state->write_channel, state->written);
  } else if (state->written && !state->shown) {
    barrier->from = state->write;
    state->barrier = emit(tracker, barrier);
    state->shown = true;
  } else {
    widen(tracker, state, barrier->to);
  }
  state->read.at[channel] = tracker->now;
  state->read_stages[channel] |= barrier->to.stages;
}

/* The first write of a frame takes over the memory from its last tenants. */
static void inherit(const tracker *tracker, plan_barrier *barrier) {
  const tenancy *tenants = &tracker->planner->inherits[barrier->resource];
  bool has_layout = resource_has_texels(&tracker->planner->graph->resources.items[barrier->resource]);
  barrier->aliasing = true;
  barrier->from = tenants->scopes[tracker->step->channel];
  barrier->from_layout = has_layout ? LAYOUT_UNDEFINED : LAYOUT_GENERAL;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    need(tracker, c, tenants->until.at[c]);
  /* A layout transition follows a wait only through some stage that the wait holds back. */
  if (has_layout && !barrier->from.stages)
    barrier->from.stages = barrier->to.stages;
}

static void write_part(const tracker *tracker, part_state *state, plan_barrier *barrier) {
  int channel = tracker->step->channel;
  if (!moment_reaches(&(moment){0}, &state->read)) {
    /* The readers came after the last write, and that was made available to them. */
    barrier->from.stages = state->read_stages[channel];
    for (int c = 0; c < CHANNEL_COUNT; c++)
      need(tracker, c, state->read.at[c]);
  } else if (state->written && state->write_channel == channel) {
    barrier->from = state->write;
  } else if (state->written) {
    need(tracker, state->write_channel, state->written);
  } else if (storage_in_heap(tracker->planner->plan->resources[barrier->resource].storage)) {
    inherit(tracker, barrier);
  }
  *state = (part_state){.written = tracker->now,
                        .write = scope_as_source(barrier->to),
                        .write_channel = (uint8_t)channel,
                        .barrier = emit(tracker, barrier)};
}

static void follow_use(const tracker *tracker, const graph_use *use, const plan_use *planned) {
  const graph_resource *resource = &tracker->planner->graph->resources.items[use->resource];
  part_map map = tracker->planner->maps[use->resource];
  part_state *states = tracker->states + (use->previous ? tracker->last_frame[use->resource] : 0);
  FOR_EACH_PART(map, use->parts) {
    part_state *state = &states[part];
    if (state->written == tracker->now) {
      /* Another use in the same pass writes it. */
      widen(tracker, state, planned->scope);
      scope_join(&state->write, scope_as_source(planned->scope));
      continue;
    }
    plan_barrier barrier = {.resource = use->resource,
                            .parts = {(uint16_t)mip, map.mips > 1 ? 1 : resource->mips, (uint16_t)layer,
                                      map.layers > 1 ? 1 : resource->layers},
                            .to = planned->scope,
                            .from_layout = state->layout,
                            .to_layout = planned->layout,
                            .previous = use->previous};
    (use->writes ? write_part : read_part)(tracker, state, &barrier);
    state->layout = planned->layout;
  }
}

/* Events within a frame and from the one before are the plan's to order; the host sees to the others. */
static void follow_events(const tracker *tracker) {
  const weft_plan *plan = tracker->planner->plan;
  const plan_step *step = tracker->step;
  bool same_channel = false;
  for (uint32_t i = 0; i < step->pass->desc.wait_count; i++) {
    weft_wait wait = step->pass->desc.waits[i];
    const graph_event *event = &plan->graph->events.items[wait.event.id - 1];
    for (uint32_t j = 0; !wait_is_gate(plan->graph, wait) && j < event->signallers.count; j++) {
      const plan_step *signaller = &plan->steps.items[plan->step_of[event->signallers.items[j]]];
      if (wait.lag)
        need(tracker, signaller->channel, signaller->group + 1);
      same_channel |= signaller->channel == step->channel && (wait.lag || signaller->index < step->index);
    }
  }
  sync_mask access = plan->serial ? ACCESS_ALL : 0;
  if (same_channel || plan->serial)
    emit(tracker,
         &(plan_barrier){.resource = PLAN_NONE, .from = {SYNC_ALL, access}, .to = {SYNC_ALL, access}});
}

/* Writes come first, so that a read of the same part joins the barrier of the write. */
static void follow_step(const tracker *tracker) {
  const graph_pass *pass = tracker->step->pass;
  for (int writes = 1; writes >= 0; writes--)
    FOR_EACH_USE(use, pass)
      if (use->writes == writes &&
          (!tracker->rehearsal || storage_persists(tracker->planner->plan->resources[use->resource].storage)))
        follow_use(tracker, use, &tracker->step->uses[use - pass->uses]);
  follow_events(tracker);
}

static void follow_frame(tracker *tracker) {
  weft_plan *plan = tracker->planner->plan;
  for (tracker->group = 0; tracker->group < plan->groups.count; tracker->group++) {
    plan_group *group = &plan->groups.items[tracker->group];
    tracker->now = tracker->group + 1 + (tracker->rehearsal ? 0 : plan->groups.count);
    group->first_barrier = plan->barriers.count;
    for (uint32_t i = 0; i < group->step_count; i++) {
      tracker->step = &plan->steps.items[group->first_step + i];
      follow_step(tracker);
    }
    group->barrier_count = plan->barriers.count - group->first_barrier;
  }
}

/* The copy about to be written was last read as `previous`, and used in its own right the frame before that.
 * Those older uses count as last frame's, which come after them on their channels. */
static void swap_copies(part_state *current, part_state *other) {
  part_state written = *current;
  moment_join(&current->read, &other->read);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    current->read_stages[c] |= other->read_stages[c];
  *other = written;
}

static void turn_frame(const tracker *tracker) {
  const planner *planner = tracker->planner;
  for (uint32_t i = 0; i < planner->graph->resources.count; i++)
    FOR_EACH_MAPPED_PART(planner->maps[i]) {
      tracker->states[part].shown = false;
      if (planner->plan->resources[i].storage == STORAGE_HISTORY)
        swap_copies(&tracker->states[part], &tracker->states[part + tracker->last_frame[i]]);
    }
}

bool plan_derive_barriers(planner *planner) {
  tracker tracker = {.planner = planner,
                     .last_frame = SCRATCH(planner, uint32_t, planner->graph->resources.count)};
  uint32_t count = planner->part_count;
  for (uint32_t i = 0; tracker.last_frame && i < planner->graph->resources.count; i++) {
    tracker.rehearsal |= storage_persists(planner->plan->resources[i].storage);
    if (planner->plan->resources[i].storage == STORAGE_HISTORY) {
      tracker.last_frame[i] = count - planner->maps[i].base;
      count += (uint32_t)planner->maps[i].mips * planner->maps[i].layers;
    }
  }
  tracker.states = SCRATCH(planner, part_state, count);
  if (!tracker.last_frame || !tracker.states)
    return false;
  if (tracker.rehearsal) {
    follow_frame(&tracker);
    turn_frame(&tracker);
    tracker.rehearsal = false;
  }
  follow_frame(&tracker);
  return !planner->plan->arena.failed;
}
