/* Planning, from the first phase to the last. */
#include "plan/planner.h"

#include <stdlib.h>

const char *plan_state_of(const weft_plan *plan, const graph_pass *pass) {
  if (pass->awaited && pass_policy_of(pass)->caches)
    return NULL;
  FOR_EACH_USE(use, pass)
    if (use->writes && storage_persists(plan->resources[use->resource].storage) &&
        !(pass->desc.once && use->covers))
      return plan->graph->resources.items[use->resource].name;
  for (const graph_call *call = pass->calls; call && call < pass->calls + pass->call_count; call++)
    for (uint32_t i = 0; i < call->value_count; i++) {
      value_source source = call->values[i].source;
      if (source == VALUE_FRESH || (pass->desc.once && (source == VALUE_FRAME || source == VALUE_TIME)))
        return "";
    }
  return NULL;
}

static weft_status do_phases(planner *planner, weft_error *error) {
  if (!plan_cull(planner) || !plan_add_steps(planner) || !plan_find_dependencies(planner) ||
      !plan_estimate(planner) || !plan_schedule(planner) || !plan_trace_lives(planner))
    return fail_memory(error);
  TRY(plan_place(planner, error));
  if (!plan_trace_tenants(planner) || !plan_derive_barriers(planner) || !plan_cut_batches(planner))
    return fail_memory(error);
  weft_plan *plan = planner->plan;
  for (uint32_t i = 0; i < plan->steps.count && !plan->summary.stateful; i++)
    plan->summary.stateful = plan_state_of(plan, plan->steps.items[i].pass);
  plan->summary.split = plan->graph->share.whole ? plan->graph->share.desc.split : planner->desc->split;
  return WEFT_OK;
}

weft_status plan_create(weft_graph *graph, const weft_plan_desc *desc, const plan_profile *profile,
                        weft_plan **plan, weft_error *error) {
  *plan = NULL;
  TRY(weft_graph_finish(graph, error));
  planner planner = {.plan = calloc(1, sizeof **plan), .graph = graph, .desc = desc, .profile = profile};
  if (!planner.plan)
    return fail_memory(error);
  planner.plan->graph = weft_graph_retain(graph);
  planner.plan->serial = desc->serial;
  weft_status status = do_phases(&planner, error);
  arena_free(&planner.scratch);
  if (status == WEFT_OK)
    *plan = planner.plan;
  else
    weft_plan_destroy(planner.plan);
  return status;
}

void weft_plan_destroy(weft_plan *plan) {
  if (!plan)
    return;
  weft_graph_destroy(plan->graph);
  arena_free(&plan->arena);
  free(plan);
}

const weft_plan_summary *weft_plan_summarize(const weft_plan *plan) {
  return &plan->summary;
}
