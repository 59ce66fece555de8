#include "run/precompile.h"

#include <stdlib.h>

struct precompiler {
  worker_job job;
  workers *thread;
  pipeline_store *pipelines;
  const groundwork_store *groundwork;
  weft_graph *graph; /* that is being compiled, or was last; the job's alone while it is busy */
  atomic_bool busy;
  atomic_bool stale; /* the host has asked about another graph meanwhile, so the job may have stopped short */
};

static bool device_can_run(const weft_device *device, const weft_plan *plan) {
  for (uint32_t i = 0; i < plan->steps.count; i++)
    if (gpu_check_pass(device, plan->graph, plan->steps.items[i].pass, NULL))
      return false;
  return true;
}

/* The store keeps pipelines for a while after they are returned. */
static void make_pipelines(pipeline_store *store, weft_plan *plan) {
  const gpu_pipeline **pipelines = ARENA_NEW(&plan->arena, const gpu_pipeline *, plan->steps.count);
  if (!pipelines)
    return;
  pipelines_borrow(store, plan, pipelines, NULL);
  pipelines_return(store, pipelines, plan->steps.count);
}

/* Planning finishes the graph, which compiles its shaders. Failures are left for the load to meet again. */
static void compile(worker_job *job) {
  precompiler *precompiler = (struct precompiler *)job;
  weft_plan *plan;
  if (weft_plan_create(precompiler->graph, NULL, &plan, NULL) == WEFT_OK && !precompiler->stale &&
      device_can_run(precompiler->pipelines->device, plan))
    make_pipelines(precompiler->pipelines, plan);
  weft_plan_destroy(plan);
  precompiler->busy = false;
}

precompiler *precompiler_create(pipeline_store *pipelines, const groundwork_store *groundwork,
                                weft_level level) {
  precompiler *precompiler = calloc(1, sizeof *precompiler);
  if (!precompiler)
    return NULL;
  precompiler->job.work = compile;
  precompiler->pipelines = pipelines;
  precompiler->groundwork = groundwork;
  precompiler->thread = workers_create(level);
  if (precompiler->thread)
    return precompiler;
  free(precompiler);
  return NULL;
}

void precompiler_destroy(precompiler *precompiler) {
  if (!precompiler)
    return;
  precompiler->stale = true;
  workers_destroy(precompiler->thread);
  weft_graph_destroy(precompiler->graph);
  free(precompiler);
}

/* A graph that fails needs no compiler either: loading it fails at once. */
static bool needs_no_compiler(const precompiler *precompiler, weft_graph *graph) {
  if (!graph_is_compiled(graph))
    return false;
  weft_plan *plan = NULL;
  bool ready = weft_graph_finish(graph, NULL) != WEFT_OK ||
               groundwork_is_ready(precompiler->groundwork, groundwork_key(graph)) ||
               weft_plan_create(graph, NULL, &plan, NULL) != WEFT_OK ||
               pipelines_have(precompiler->pipelines, plan);
  weft_plan_destroy(plan);
  return ready;
}

static void start(precompiler *precompiler, weft_graph *graph) {
  weft_graph_retain(graph);
  weft_graph_destroy(precompiler->graph);
  precompiler->graph = graph;
  precompiler->stale = false;
  precompiler->busy = true;
  workers_post(precompiler->thread, &precompiler->job);
}

bool precompiler_ask(precompiler *precompiler, weft_graph *graph) {
  bool busy = precompiler->busy;
  if (graph == precompiler->graph && (busy || !precompiler->stale))
    return !busy;
  if (busy)
    precompiler->stale = true;
  if (needs_no_compiler(precompiler, graph))
    return true;
  if (!busy)
    start(precompiler, graph);
  return false;
}
