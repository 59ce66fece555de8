/* The cost model: how long each step takes. A measured time wins; otherwise the guess is for a mid-range
 * desktop GPU, from the bytes that the step touches and the threads or vertices that it runs. */
#include "plan/planner.h"

#include <math.h>

#define MEMORY_BYTES_PER_MS 400e6
#define LINK_BYTES_PER_MS 24e6
#define THREADS_PER_MS 40e6
#define VERTICES_PER_MS 4e6
#define RASTER_PIXELS_PER_MS 10e6
#define INDIRECT_ITEMS 1e5 /* what an indirect call is taken to run */

static double use_bytes(const graph_resource *resource, const graph_use *use) {
  /* Each mip is a quarter of the one before, and a sampler mostly reads one of them. */
  double share = (double)use->parts.layers / resource->layers / (double)(UINT64_C(1) << 2 * use->parts.mip);
  return (double)resource->bytes * share * (use->reads && use->writes ? 2 : 1);
}

static double guess_ms(const weft_graph *graph, const graph_pass *pass) {
  if (pass->type == PASS_COMPUTE && !pass->program)
    return 0;
  if (pass->desc.cost_ms > 0)
    return MIN(pass->desc.cost_ms, 1e9);
  double bytes = 0, items = (double)pass->size[0] * pass->size[1] * pass->size[2];
  FOR_EACH_USE(use, pass)
    bytes += use_bytes(&graph->resources.items[use->resource], use);
  if (pass_is_with_host(pass))
    return pass_transfer(pass) == TRANSFER_LANDING || pass_transfer(pass) == TRANSFER_TILES
               ? 0
               : bytes / LINK_BYTES_PER_MS;
  double ms = bytes / MEMORY_BYTES_PER_MS;
  if (pass->type == PASS_COMPUTE)
    ms += (pass->calls->draw.indirect.resource.id ? INDIRECT_ITEMS : items) / THREADS_PER_MS;
  if (pass->type != PASS_RENDER)
    return ms;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    ms += (call->draw.indirect.resource.id ? INDIRECT_ITEMS
                                           : (double)call->draw.vertices * call->draw.instances) /
          VERTICES_PER_MS;
  return ms + items / RASTER_PIXELS_PER_MS;
}

bool plan_estimate(planner *planner) {
  weft_plan *plan = planner->plan;
  for (plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
    step->cost_ms = step->pass->desc.once ? 0 : (float)guess_ms(planner->graph, step->pass);
  for (uint32_t i = 0; i < planner->desc->time_count; i++) {
    const weft_pass_time *time = &planner->desc->times[i];
    uint32_t id = time->name ? names_find(&planner->graph->pass_names, time->name) : 0;
    if (id && plan->step_of[id - 1] != PLAN_NONE && isfinite(time->gpu_ms) && time->gpu_ms >= 0 &&
        !planner->graph->passes.items[id - 1].desc.once)
      plan->steps.items[plan->step_of[id - 1]].cost_ms = (float)MIN(time->gpu_ms, 1e9);
  }
  return true;
}
