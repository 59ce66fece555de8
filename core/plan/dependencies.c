/* The dependencies within a frame: for each step, the earlier ones that it may not pass. */
#include "plan/planner.h"

/* Steps and list nodes count from 1 here, so that zero is "none". */
typedef struct part_history {
  uint32_t writer, readers;
} part_history;

typedef struct reader_node {
  uint32_t step, next;
} reader_node;

typedef struct finder {
  planner *planner;
  part_history *parts;
  LIST(reader_node) readers;
  LIST(uint32_t) found;     /* the dependencies of the step at hand */
  uint32_t *last_dependent; /* for each step, the latest that depends on it */
} finder;

static void depend(finder *finder, uint32_t step, uint32_t on) {
  if (!on || on == step || finder->last_dependent[on - 1] == step)
    return;
  finder->last_dependent[on - 1] = step;
  uint32_t *added = LIST_ADD(&finder->planner->scratch, finder->found);
  if (added)
    *added = on - 1;
}

/* Every use follows the last write of its part, and a write also follows the reads since that one. */
static void follow_part(finder *finder, uint32_t step, bool writes, part_history *history) {
  depend(finder, step, history->writer);
  if (writes) {
    for (uint32_t node = history->readers; node && finder->readers.items;
         node = finder->readers.items[node - 1].next)
      depend(finder, step, finder->readers.items[node - 1].step);
    *history = (part_history){.writer = step};
    return;
  }
  reader_node *node = LIST_ADD(&finder->planner->scratch, finder->readers);
  if (node) {
    *node = (reader_node){step, history->readers};
    history->readers = finder->readers.count;
  }
}

static void follow_events(finder *finder, uint32_t number, const plan_step *step) {
  const weft_graph *graph = finder->planner->graph;
  for (uint32_t i = 0; i < step->pass->desc.wait_count; i++) {
    weft_wait wait = step->pass->desc.waits[i];
    const graph_event *event = &graph->events.items[wait.event.id - 1];
    for (uint32_t j = 0; !wait.lag && !wait_is_gate(graph, wait) && j < event->signallers.count; j++)
      if (event->signallers.items[j] < step->index)
        depend(finder, number, finder->planner->plan->step_of[event->signallers.items[j]] + 1);
  }
}

bool plan_find_dependencies(planner *planner) {
  weft_plan *plan = planner->plan;
  finder finder = {.planner = planner,
                   .parts = SCRATCH(planner, part_history, planner->part_count),
                   .last_dependent = SCRATCH(planner, uint32_t, plan->steps.count)};
  plan->step_of = ARENA_NEW(&plan->arena, uint32_t, planner->graph->passes.count);
  if (!finder.parts || !finder.last_dependent || !plan->step_of)
    return false;
  for (uint32_t i = 0; i < planner->graph->passes.count; i++)
    plan->step_of[i] = PLAN_NONE;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    plan_step *step = &plan->steps.items[i];
    if (step->index != PLAN_NONE)
      plan->step_of[step->index] = i;
    finder.found.count = 0;
    FOR_EACH_USE(use, step->pass)
      if (!use->previous)
        FOR_EACH_PART(planner->maps[use->resource], use->parts)
          follow_part(&finder, i + 1, use->writes, &finder.parts[part]);
    follow_events(&finder, i + 1, step);
    step->after = arena_copy(&plan->arena, finder.found.items, finder.found.count, sizeof(uint32_t));
    step->after_count = finder.found.count;
  }
  return !planner->scratch.failed && !plan->arena.failed;
}
