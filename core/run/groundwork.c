/* The slow part of loading a graph, which can be done ahead. */
#include "run/run.h"

#include "base/hash.h"

#include <stdlib.h>

uint64_t groundwork_key(weft_graph *graph) {
  return HASH(graph_hash_structure(graph_whole(graph)), feed_stamp(graph_whole(graph)));
}

static weft_status lay(runner *run, weft_graph *graph, groundwork *made, weft_error *error) {
  double start = clock_seconds();
  TRY(gpu_heaps_create(run->device, graph, &run->desc.plan, &made->plan, &made->heaps, error));
  trace_work(run->desc.trace, "rebuild", "plan and allocate", start, -1);
  if (gpu_device_validates(run->device))
    TRY(weft_plan_check(made->plan, error));
  made->pipelines = ARENA_NEW(&made->plan->arena, const gpu_pipeline *, made->plan->steps.count);
  if (!made->pipelines)
    return fail_memory(error);
  start = clock_seconds();
  TRY(pipelines_borrow(&run->pipelines, made->plan, made->pipelines, error));
  trace_work(run->desc.trace, "rebuild", "create pipelines", start, -1);
  return feed_create(&run->depot, made->plan, &made->feed, error);
}

groundwork *groundwork_find(const runner *run, uint64_t key) {
  for (uint32_t i = 0; i < run->prepared.count; i++)
    if (run->prepared.items[i]->key == key)
      return run->prepared.items[i];
  return run->latest && run->latest->groundwork->key == key ? run->latest->groundwork : NULL;
}

weft_status groundwork_take(runner *run, weft_graph *graph, uint64_t key, groundwork **taken,
                            weft_error *error) {
  *taken = groundwork_find(run, key);
  if (*taken) {
    (*taken)->references++;
    return WEFT_OK;
  }
  *taken = malloc(sizeof **taken);
  if (!*taken)
    return fail_memory(error);
  **taken = (groundwork){.references = 1, .key = key};
  uint64_t allocations = gpu_allocations();
  weft_status status = lay(run, graph, *taken, error);
  run->team->stats.summary.allocations += gpu_allocations() - allocations;
  return status;
}

void groundwork_release(runner *run, groundwork *groundwork) {
  if (!groundwork || --groundwork->references)
    return;
  if (groundwork->pipelines)
    pipelines_return(&run->pipelines, groundwork->pipelines, groundwork->plan->steps.count);
  feed_destroy(groundwork->feed);
  gpu_heaps_destroy(groundwork->heaps);
  weft_plan_destroy(groundwork->plan);
  free(groundwork);
}

static weft_status prepare_one(runner *run, weft_graph *graph, weft_error *error) {
  groundwork *taken;
  weft_status status = groundwork_take(run, graph, groundwork_key(graph), &taken, error);
  groundwork **added = status == WEFT_OK ? LIST_ADD(&run->arena, run->prepared) : NULL;
  if (added)
    *added = taken;
  else
    groundwork_release(run, taken);
  return added || status != WEFT_OK ? status : fail_memory(error);
}

/* The old ones go last, so that those which are still wanted are found. */
weft_status groundwork_prepare(runner *run, weft_graph *(*shares)[WEFT_MOST_DEVICES], uint32_t count,
                               weft_error *error) {
  uint32_t old = run->prepared.count;
  weft_status status = WEFT_OK;
  for (uint32_t i = 0; i < count && status == WEFT_OK; i++)
    status = prepare_one(run, shares[i][run->place], error);
  for (uint32_t i = 0; i < old; i++)
    groundwork_release(run, run->prepared.items[i]);
  run->prepared.count -= old;
  for (uint32_t i = 0; i < run->prepared.count; i++)
    run->prepared.items[i] = run->prepared.items[old + i];
  return status;
}
