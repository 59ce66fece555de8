/* Which passes lead up to some passes, or follow from them, through the resources that they use. */
#include "plan/plan.h"

typedef bool use_test(const graph_pass *pass, const graph_use *use);

typedef struct user_link {
  uint32_t pass, next; /* links count from 1 */
} user_link;

/* It leaves a pass by some of its uses, and enters the other users of those resources by some of theirs. */
typedef struct search {
  const weft_plan *plan;
  use_test *leaves_by, *enters_by;
  bool *found;
  arena scratch;
  LIST(user_link) links;
  uint32_t *users;      /* for each resource: its first link, until they have been followed */
  uint32_t *unfollowed; /* found passes whose uses are yet to be looked at */
  uint32_t unfollowed_count;
} search;

static void find(search *search, uint32_t pass) {
  search->found[pass] = true;
  search->unfollowed[search->unfollowed_count++] = pass;
}

static bool list_users(search *search) {
  const weft_graph *graph = search->plan->graph;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    FOR_EACH_USE(use, &graph->passes.items[i]) {
      bool enters = search->plan->step_of[i] != PLAN_NONE && search->enters_by(&graph->passes.items[i], use);
      user_link *link = enters ? LIST_ADD(&search->scratch, search->links) : NULL;
      if (!link)
        continue;
      *link = (user_link){.pass = i, .next = search->users[use->resource]};
      search->users[use->resource] = search->links.count;
    }
  return !search->scratch.failed;
}

static void follow_uses(search *search, const graph_pass *pass) {
  FOR_EACH_USE(use, pass) {
    if (!search->leaves_by(pass, use))
      continue;
    for (uint32_t *at = &search->users[use->resource]; *at; *at = search->links.items[*at - 1].next) {
      uint32_t user = search->links.items[*at - 1].pass;
      if (!search->found[user])
        find(search, user);
    }
  }
}

static void follow_found(search *search) {
  const weft_graph *graph = search->plan->graph;
  for (uint32_t i = 0; i < graph->passes.count; i++)
    if (search->found[i])
      find(search, i);
  while (search->unfollowed_count)
    follow_uses(search, &graph->passes.items[search->unfollowed[--search->unfollowed_count]]);
}

/* Starts from the passes that are found already. False if memory ran out. */
static bool find_all(search *search) {
  const weft_graph *graph = search->plan->graph;
  search->users = ARENA_NEW(&search->scratch, uint32_t, graph->resources.count);
  search->unfollowed = ARENA_NEW(&search->scratch, uint32_t, graph->passes.count);
  bool has_memory = search->users && search->unfollowed && list_users(search);
  if (has_memory)
    follow_found(search);
  arena_free(&search->scratch);
  return has_memory;
}

static bool is_input(const graph_pass *pass, const graph_use *use) {
  return !use->writes || (use->reads && !pass->desc.once);
}

static bool is_output(const graph_pass *pass, const graph_use *use) {
  (void)pass;
  return use->writes;
}

static bool is_any_use(const graph_pass *pass, const graph_use *use) {
  (void)pass;
  (void)use;
  return true;
}

const bool *plan_find_bakers(const weft_plan *plan, arena *arena) {
  bool *found = ARENA_NEW(arena, bool, plan->graph->passes.count);
  for (uint32_t i = 0; found && i < plan->graph->passes.count; i++)
    found[i] = plan->step_of[i] != PLAN_NONE && plan->graph->passes.items[i].desc.once;
  search search = {.plan = plan, .leaves_by = is_input, .enters_by = is_output, .found = found};
  bool is_done = found && find_all(&search);
  arena->failed |= !is_done;
  return is_done ? found : NULL;
}

bool plan_add_dependents(const weft_plan *plan, bool *passes) {
  search search = {.plan = plan, .leaves_by = is_output, .enters_by = is_any_use, .found = passes};
  return find_all(&search);
}
