/* Compiling a graph's shaders and pipelines while another graph runs. */
#include "run/run.h"

static bool device_runs(const weft_device *device, const weft_plan *plan) {
  for (uint32_t i = 0; i < plan->steps.count; i++)
    if (gpu_check_pass(device, plan->graph, plan->steps.items[i].pass, NULL))
      return false;
  return true;
}

/* Failures are left for loading the graph to meet again. */
static void compile(worker_job *job) {
  precompiler *self = (precompiler *)job;
  weft_plan *plan;
  if (weft_plan_create(self->graph, NULL, &plan, NULL) == WEFT_OK && !self->stale &&
      device_runs(self->pipelines->device, plan)) {
    const gpu_pipeline **pipelines = ARENA_NEW(&plan->arena, const gpu_pipeline *, plan->steps.count);
    if (pipelines) {
      pipelines_borrow(self->pipelines, plan, pipelines, NULL);
      pipelines_return(self->pipelines, pipelines, plan->steps.count);
    }
  }
  weft_plan_destroy(plan);
  self->busy = false;
}

static bool needs_no_compile(runner *run, weft_graph *graph) {
  if (!graph_is_compiled(graph))
    return false;
  weft_plan *plan = NULL;
  bool ready = weft_graph_finish(graph, NULL) || groundwork_find(run, groundwork_key(graph)) ||
               weft_plan_create(graph, NULL, &plan, NULL) || pipelines_have(&run->pipelines, plan);
  weft_plan_destroy(plan);
  return ready;
}

static bool precompile(runner *run, weft_graph *graph) {
  precompiler *self = &run->precompiler;
  bool busy = self->busy;
  if (graph == self->graph && (busy || !self->stale))
    return !busy;
  self->stale = self->stale || busy;
  if (needs_no_compile(run, graph))
    return true;
  if (!busy) {
    graph_retain(graph);
    weft_graph_destroy(self->graph);
    self->job.work = compile;
    self->pipelines = &run->pipelines;
    self->graph = graph;
    self->stale = false;
    self->busy = true;
    workers_post(self->thread, &self->job);
  }
  return false;
}

/* One runner after another, since the first finishes the graph. */
bool weft_run_precompile(weft_run *run, weft_graph *graph) {
  FOR_EACH_RUNNER(each, run)
    if (!precompile(each, graph))
      return false;
  return true;
}
