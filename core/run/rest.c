#include "run/rest.h"

static bool takes_variables(const graph_call *call) {
  for (uint32_t i = 0; i < call->value_count; i++)
    if (call->values[i].source == VALUE_VARIABLE)
      return true;
  return call->draw.variables != NULL;
}

/* An overlay also runs in every held frame. */
static bool is_restless_itself(const graph_pass *pass, const transfer *transfer) {
  if (!pass->desc.once || pass->desc.overlay)
    return true;
  for (uint32_t i = 0; i < pass->call_count; i++)
    if (takes_variables(&pass->calls[i]))
      return true;
  return transfer && !transfer_is_constant(transfer);
}

const bool *rest_find_restless(const weft_plan *plan, const feed *feed, arena *arena) {
  bool *restless = ARENA_NEW(arena, bool, plan->graph->passes.count);
  if (!restless)
    return NULL;
  for (uint32_t i = 0; i < plan->graph->passes.count; i++)
    if (plan->step_of[i] != PLAN_NONE)
      restless[i] = is_restless_itself(&plan->graph->passes.items[i], feed_transfer(feed, plan->step_of[i]));
  return plan_add_dependents(plan, restless) ? restless : NULL;
}
