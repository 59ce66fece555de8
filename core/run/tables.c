#include "run/tables.h"

#include <string.h>

static void add_step(const plan_tables *tables, arena *arena, host_steps *list, uint32_t index) {
  host_step *added = LIST_ADD(arena, *list);
  if (added)
    *added = (host_step){index, &tables->plan->steps.items[index], feed_transfer(tables->feed, index)};
}

static void list_steps(plan_tables *tables, arena *arena, const bool *may_run) {
  const weft_plan *plan = tables->plan;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    bool has_events = step->gated || step->pass->desc.notify || step->pass->desc.signal_count;
    bool transfers = feed_transfer(tables->feed, i) && (has_events || !may_run || may_run[step->index]);
    if (transfers)
      add_step(tables, arena, &tables->transfers, i);
    if (transfers || has_events)
      add_step(tables, arena, &tables->in_batch[plan->groups.items[step->group].batch], i);
  }
  for (uint32_t i = 0; i < plan->graph->passes.count; i++)
    if (plan->graph->passes.items[i].desc.notify)
      add_step(tables, arena, &tables->notifying, plan->step_of[i]);
}

static void find_soonest(plan_tables *tables, arena *arena) {
  soonest_batches soonest;
  memset(&soonest, 0xff, sizeof soonest);
  tables->soonest = ARENA_NEW(arena, soonest_batches, tables->notifying.count);
  for (uint32_t i = tables->notifying.count; tables->soonest && i-- > 0;) {
    const plan_batch *batch = plan_batch_of(tables->plan, tables->notifying.items[i].step);
    soonest.ordinals[batch->channel] = MIN(soonest.ordinals[batch->channel], batch->ordinal);
    tables->soonest[i] = soonest;
  }
}

static bool has_overlays(const weft_graph *graph) {
  for (uint32_t i = 0; i < graph->passes.count; i++)
    if (graph->passes.items[i].desc.overlay)
      return true;
  return false;
}

bool tables_fill(plan_tables *tables, weft_plan *plan, const feed *feed, const bool *may_run) {
  arena *arena = &plan->arena;
  *tables = (plan_tables){.plan = plan, .feed = feed, .has_overlays = has_overlays(graph_whole(plan->graph))};
  tables->in_batch = ARENA_NEW(arena, host_steps, plan->batches.count);
  for (int c = 0; c < CHANNEL_COUNT; c++)
    tables->batches_of[c] = ARENA_NEW(arena, uint32_t, plan->batch_counts[c]);
  if (arena->failed)
    return false;
  for (uint32_t i = 0; i < plan->batches.count; i++)
    tables->batches_of[plan->batches.items[i].channel][plan->batches.items[i].ordinal] = i;
  list_steps(tables, arena, may_run);
  find_soonest(tables, arena);
  return !arena->failed;
}
