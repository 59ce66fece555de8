/* Which passes lead up to one that runs once. */
#include "plan/plan.h"

typedef struct writer_link {
  uint32_t pass, next; /* links count from 1 */
} writer_link;

typedef struct search {
  const weft_plan *plan;
  arena scratch;
  bool *found;
  LIST(writer_link) links;
  uint32_t *writers;    /* for each resource: its first link, until they have been followed */
  uint32_t *unfollowed; /* found passes whose inputs are yet to be looked at */
  uint32_t unfollowed_count;
} search;

static void find(search *search, uint32_t pass) {
  if (search->found[pass] || search->plan->step_of[pass] == PLAN_NONE)
    return;
  search->found[pass] = true;
  search->unfollowed[search->unfollowed_count++] = pass;
}

static bool list_writers(search *search) {
  const weft_graph *graph = search->plan->graph;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    FOR_EACH_USE(use, &graph->passes.items[i]) {
      writer_link *link = use->writes ? LIST_ADD(&search->scratch, search->links) : NULL;
      if (!link)
        continue;
      *link = (writer_link){.pass = i, .next = search->writers[use->resource]};
      search->writers[use->resource] = search->links.count;
    }
  return !search->scratch.failed;
}

static void follow_inputs(search *search, const graph_pass *pass) {
  FOR_EACH_USE(use, pass) {
    if (use->writes && (!use->reads || pass->desc.once))
      continue;
    for (uint32_t *at = &search->writers[use->resource]; *at; *at = search->links.items[*at - 1].next)
      find(search, search->links.items[*at - 1].pass);
  }
}

static bool find_all(search *search) {
  const weft_graph *graph = search->plan->graph;
  search->writers = ARENA_NEW(&search->scratch, uint32_t, graph->resources.count);
  search->unfollowed = ARENA_NEW(&search->scratch, uint32_t, graph->passes.count);
  if (!search->writers || !search->unfollowed || !list_writers(search))
    return false;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    if (graph->passes.items[i].desc.once)
      find(search, i);
  while (search->unfollowed_count)
    follow_inputs(search, &graph->passes.items[search->unfollowed[--search->unfollowed_count]]);
  return true;
}

const bool *plan_find_bakers(const weft_plan *plan, arena *arena) {
  bool *found = ARENA_NEW(arena, bool, plan->graph->passes.count);
  search search = {.plan = plan, .found = found};
  bool is_done = found && find_all(&search);
  arena_free(&search.scratch);
  arena->failed |= !is_done;
  return is_done ? found : NULL;
}
