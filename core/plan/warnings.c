/* Work that a plan shows to be wasted, or likely to be wrong. */
#include "graph/optional.h"
#include "plan/planner.h"
#include "plan/strides.h"

/* A chain is reported once this many of its passes in a row have each waited, idle, for the other channel. */
enum { MOST_TURNS = 3 };

typedef LIST(weft_error) warning_list;

typedef struct plan_warnings {
  warning_list list;
} plan_warnings;

#define WARN(plan, code, origin, ...)                                                                        \
  error_set((plan)->warnings->list.count < GRAPH_MAX_PROBLEMS                                                \
                ? LIST_ADD(&(plan)->arena, (plan)->warnings->list)                                           \
                : NULL,                                                                                      \
            (code), (origin), __VA_ARGS__)

/* Whether a culled pass makes something that another permutation of a shader would read, which is no mistake.
 * If so, that goes for all that it reads too. */
static bool serves_other_permutation(const graph_pass *pass, bool *wanted) {
  bool serves = false;
  FOR_EACH_USE(use, pass)
    serves |= use->writes && wanted[use->resource];
  FOR_EACH_USE(use, pass)
    wanted[use->resource] |= serves;
  return serves;
}

static void find_lost_writes(weft_plan *plan) {
  const weft_graph *graph = plan->graph;
  next_users *next = ARENA_NEW(&plan->arena, next_users, graph->resources.count);
  bool *wanted = ARENA_NEW(&plan->arena, bool, graph->resources.count);
  for (uint32_t i = 0; wanted && i < graph->passes.count; i++)
    pass_mark_unmatched(graph, &graph->passes.items[i], wanted);
  for (uint32_t i = graph->passes.count; next && wanted && i-- > 0;) {
    const graph_pass *pass = &graph->passes.items[i];
    bool overwritten = false;
    FOR_EACH_USE(use, pass) {
      const graph_pass *coverer = use->writes ? overwriter(&next[use->resource]) : NULL;
      /* A depth buffer or a scratch buffer has done its work within the pass. */
      if (!coverer || (use->reads && plan->step_of[i] != PLAN_NONE))
        continue;
      overwritten = true;
      WARN(plan, WEFT_OVERWRITTEN, pass->desc.origin,
           "pass \"%s\" writes \"%s\", which \"%s\" (line %d) overwrites before anything reads it; remove "
           "one of "
           "them, or blend",
           pass->desc.name, graph->resources.items[use->resource].name, coverer->desc.name,
           coverer->desc.origin.line);
    }
    if (plan->step_of[i] == PLAN_NONE && !overwritten && !serves_other_permutation(pass, wanted))
      WARN(plan, WEFT_CULLED, pass->desc.origin, "pass \"%s\" never runs: %s; use its result, or remove it",
           pass->desc.name, explain_culling(plan, pass, next));
    note_users(graph, pass, next);
  }
}

static void find_unused(weft_plan *plan) {
  const weft_graph *graph = plan->graph;
  bool *used = ARENA_NEW(&plan->arena, bool, graph->resources.count);
  bool *awaited = ARENA_NEW(&plan->arena, bool, graph->events.count);
  if (!used || !awaited)
    return;
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count;
       pass++) {
    FOR_EACH_USE(use, pass)
      used[use->resource] = true;
    pass_mark_unmatched(graph, pass, used);
    for (uint32_t i = 0; i < pass->desc.wait_count; i++)
      awaited[pass->desc.waits[i].event.id - 1] = true;
  }
  for (uint32_t i = 0; i < graph->resources.count; i++) {
    const graph_resource *resource = &graph->resources.items[i];
    if (!used[i] && !resource->fresh_bound)
      WARN(plan, WEFT_UNUSED, resource->origin, "no pass uses the %s \"%s\"; remove it",
           resource_traits_of(resource)->noun, resource->name);
  }
  for (uint32_t i = 0; i < graph->events.count; i++)
    if (!awaited[i] && !graph->events.items[i].signallers.count)
      WARN(plan, WEFT_UNUSED, graph->events.items[i].desc.origin,
           "no pass waits for or signals the event \"%s\"; remove it", graph->events.items[i].desc.name);
}

static void find_turns(weft_plan *plan) {
  uint32_t *turns = ARENA_NEW(&plan->arena, uint32_t, plan->steps.count);
  float free_ms[CHANNEL_COUNT] = {0}; /* when each channel's last group ended */
  for (uint32_t i = 0; turns && i < plan->steps.count; i++) {
    const plan_step *step = &plan->steps.items[i];
    const plan_group *group = &plan->groups.items[step->group];
    for (const uint32_t *at = step->after;
         at < step->after + step->after_count && !pass_is_transfer(step->pass); at++) {
      const plan_step *before = &plan->steps.items[*at];
      bool turn = before->channel != step->channel;
      if (pass_is_transfer(before->pass) ||
          (turn && free_ms[step->channel] > plan->groups.items[before->group].start_ms))
        continue;
      if (turn && turns[*at] + 1 == MOST_TURNS && turns[i] < MOST_TURNS)
        WARN(plan, WEFT_PING_PONG, step->pass->desc.origin,
             "pass \"%s\" is in a chain that makes the \"%s\" and \"%s\" channels take turns, each idle "
             "while the "
             "other works; put the chain on one channel",
             step->pass->desc.name, channel_name(before->channel), channel_name(step->channel));
      turns[i] = MAX(turns[i], turns[*at] + turn);
    }
    if (i + 1 == group->first_step + group->step_count)
      free_ms[step->channel] = group->end_ms;
  }
}

static void find_strides(weft_plan *plan) {
  weft_error found;
  for (uint32_t i = 0; i < plan->graph->passes.count; i++)
    if (find_stride_mismatch(plan->graph, &plan->graph->passes.items[i], &found))
      WARN(plan, WEFT_TYPE_MISMATCH, plan->graph->passes.items[i].desc.origin, "%s", found.message);
}

static void find_missing_positions(weft_plan *plan) {
  for (uint32_t i = 0; i < plan->graph->passes.count; i++) {
    const graph_pass *pass = &plan->graph->passes.items[i];
    if (pass->program && pass->program->raster.lacks_position)
      WARN(plan, WEFT_SHADER, pass->desc.origin,
           "pass \"%s\" draws nothing, since its vertex shader writes no gl_Position or SV_Position",
           pass->desc.name);
  }
}

const weft_error *weft_plan_warning_at(weft_plan *plan, uint32_t index) {
  if (!plan->warnings && (plan->warnings = ARENA_NEW(&plan->arena, plan_warnings, 1))) {
    find_strides(plan);
    find_missing_positions(plan);
    find_unused(plan);
    find_turns(plan);
    find_lost_writes(plan);
  }
  return plan->warnings && index < plan->warnings->list.count ? &plan->warnings->list.items[index] : NULL;
}
