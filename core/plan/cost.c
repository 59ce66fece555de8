/* How long each step takes. A measured time wins; otherwise it is guessed from the bytes that the step
 * touches and the threads or vertices that it runs. */
#include "plan/cost.h"

#include "graph/draw.h"
#include "plan/planner.h"

#include <math.h>

#define THREADS_PER_MS 40e6
#define VERTICES_PER_MS 4e6
#define RASTER_PIXELS_PER_MS 10e6
#define INDIRECT_ITEMS 1e5 /* what an indirect call is taken to run */
#define LONGEST_MS 1e9     /* so that sums of times stay finite */

const weft_device_rates USUAL_DEVICE = {.memory_gbs = 400, .upload_gbs = 24, .download_gbs = 24, .speed = 1};

uint64_t cost_transfer_bytes(const weft_graph *graph, const graph_pass *pass) {
  if (!pass_is_transfer(pass) || pass_traits_of(pass)->sparse)
    return 0;
  weft_view view = pass_transfer_view(pass);
  return graph_view_bytes(graph, view, view.mips);
}

static double transfer_ms(const weft_graph *graph, const graph_pass *pass) {
  double gbs = pass_uploads(pass) ? USUAL_DEVICE.upload_gbs : USUAL_DEVICE.download_gbs;
  return cost_of_bytes((double)cost_transfer_bytes(graph, pass), gbs);
}

static double use_bytes(const graph_resource *resource, const graph_use *use) {
  /* Each mip is a quarter of the one before, and a sampler mostly reads one of them. */
  double share = (double)use->parts.layers / resource->layers / (double)(UINT64_C(1) << 2 * use->parts.mip);
  return (double)resource->bytes * share * (use->reads && use->writes ? 2 : 1);
}

static double memory_ms(const weft_graph *graph, const graph_pass *pass) {
  double bytes = 0;
  FOR_EACH_USE(use, pass)
    bytes += use_bytes(&graph->resources.items[use->resource], use);
  return cost_of_bytes(bytes, USUAL_DEVICE.memory_gbs);
}

static double items_of(const graph_pass *pass) {
  return (double)pass->size[0] * pass->size[1] * pass->size[2];
}

static double dispatch_ms(const graph_pass *pass) {
  return (draw_is_fixed(&pass->calls->draw) ? items_of(pass) : INDIRECT_ITEMS) / THREADS_PER_MS;
}

/* A task's workgroup is taken to start one of the mesh shader. */
static double vertices_of(const graph_pass *pass, const weft_draw *draw) {
  if (!draw_is_fixed(draw))
    return INDIRECT_ITEMS;
  if (pass_counts_groups(pass))
    return (double)draw->groups[0] * draw->groups[1] * draw->groups[2] * pass->program->mesh.vertices;
  return (double)draw->vertices * draw->instances;
}

static double draws_ms(const graph_pass *pass) {
  double vertices = 0;
  for (const graph_call *call = pass->calls; call < pass->calls + pass->call_count; call++)
    vertices += vertices_of(pass, &call->draw);
  return vertices / VERTICES_PER_MS + items_of(pass) / RASTER_PIXELS_PER_MS;
}

/* With no default, so that the compiler asks for the price of a new kind of pipeline. */
static double shading_ms(const graph_pass *pass) {
  switch (pass_traits_of(pass)->pipeline) {
  case PIPELINE_COMPUTE:
    return dispatch_ms(pass);
  case PIPELINE_GRAPHICS:
    return draws_ms(pass);
  case PIPELINE_NONE:
  case PIPELINE_KIND_COUNT:
    break;
  }
  return 0;
}

/* A pass that runs once costs a steady frame nothing. */
static double guess_ms(const weft_graph *graph, const graph_pass *pass) {
  if (pass->desc.once || pass_traits_of(pass)->idle)
    return 0;
  if (pass->desc.cost_ms > 0)
    return MIN(pass->desc.cost_ms, LONGEST_MS);
  if (pass_is_transfer(pass))
    return transfer_ms(graph, pass);
  return memory_ms(graph, pass) + shading_ms(pass);
}

static void take_measured_time(weft_plan *plan, const weft_pass_time *time) {
  uint32_t id = time->name ? names_find(&plan->graph->pass_names, time->name) : 0;
  if (!id || plan->step_of[id - 1] == PLAN_NONE || !isfinite(time->gpu_ms) || time->gpu_ms < 0)
    return;
  plan_step *step = &plan->steps.items[plan->step_of[id - 1]];
  if (step->pass->desc.once)
    return;
  step->cost_ms = (float)MIN(time->gpu_ms, LONGEST_MS);
  step->measured = true;
}

bool plan_estimate(planner *planner) {
  weft_plan *plan = planner->plan;
  for (plan_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
    step->cost_ms = (float)guess_ms(planner->graph, step->pass);
  for (uint32_t i = 0; i < planner->desc->time_count; i++)
    take_measured_time(plan, &planner->desc->times[i]);
  return true;
}

/* A guess is mostly memory traffic, so it follows the memory's rate. Of a measured time that is not known. */
double cost_on_device(const plan_step *step, const weft_device_rates *device) {
  double slowdown = step->measured ? 1 : USUAL_DEVICE.memory_gbs / device->memory_gbs;
  return step->cost_ms * slowdown / device->speed;
}
