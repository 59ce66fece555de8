/* The dependencies within a frame: for each step, the earlier ones that it may not pass. */
#include "plan/planner.h"

/* Steps and list nodes count from 1 here, so that zero is "none". */
typedef struct part_history {
  uint32_t writer, readers;
} part_history;

typedef struct reader_node {
  uint32_t step, next;
} reader_node;

typedef struct linker {
  planner *planner;
  part_history *parts;
  LIST(reader_node) readers;
  LIST(uint32_t) found; /* the dependencies of the step at hand */
  uint32_t *linked_to;  /* for each step, the latest that depends on it */
} linker;

static void depend(linker *linker, uint32_t step, uint32_t on) {
  if (!on || on == step || linker->linked_to[on - 1] == step)
    return;
  linker->linked_to[on - 1] = step;
  uint32_t *added = LIST_ADD(&linker->planner->scratch, linker->found);
  if (added)
    *added = on - 1;
}

static void link_part(linker *linker, uint32_t step, bool writes, part_history *history) {
  depend(linker, step, history->writer);
  if (writes) {
    for (uint32_t node = history->readers; node && linker->readers.items;
         node = linker->readers.items[node - 1].next)
      depend(linker, step, linker->readers.items[node - 1].step);
    *history = (part_history){.writer = step};
    return;
  }
  reader_node *node = LIST_ADD(&linker->planner->scratch, linker->readers);
  if (node) {
    *node = (reader_node){step, history->readers};
    history->readers = linker->readers.count;
  }
}

static void link_events(linker *linker, uint32_t number, const plan_step *step) {
  const weft_graph *graph = linker->planner->graph;
  for (uint32_t i = 0; i < step->pass->desc.wait_count; i++) {
    weft_wait wait = step->pass->desc.waits[i];
    const graph_event *event = &graph->events.items[wait.event.id - 1];
    for (uint32_t j = 0; !wait.lag && !wait_is_gate(graph, wait) && j < event->signallers.count; j++)
      if (event->signallers.items[j] < step->index)
        depend(linker, number, linker->planner->plan->step_of[event->signallers.items[j]] + 1);
  }
}

bool plan_link(planner *planner) {
  weft_plan *plan = planner->plan;
  linker linker = {.planner = planner,
                   .parts = SCRATCH(planner, part_history, planner->part_count),
                   .linked_to = SCRATCH(planner, uint32_t, plan->steps.count)};
  plan->step_of = ARENA_NEW(&plan->arena, uint32_t, planner->graph->passes.count);
  if (!linker.parts || !linker.linked_to || !plan->step_of)
    return false;
  for (uint32_t i = 0; i < planner->graph->passes.count; i++)
    plan->step_of[i] = PLAN_NONE;
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    plan_step *step = &plan->steps.items[i];
    if (step->index != PLAN_NONE)
      plan->step_of[step->index] = i;
    linker.found.count = 0;
    FOR_EACH_USE(use, step->pass)
      if (!use->previous)
        FOR_EACH_PART(planner->maps[use->resource], use->parts)
          link_part(&linker, i + 1, use->writes, &linker.parts[part]);
    link_events(&linker, i + 1, step);
    step->after = arena_copy(&plan->arena, linker.found.items, linker.found.count, sizeof(uint32_t));
    step->after_count = linker.found.count;
  }
  return !planner->scratch.failed && !plan->arena.failed;
}
