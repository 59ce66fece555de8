#include "store/pipelines.h"

#include <stdlib.h>

enum { MOST_IDLE = 256 };

typedef struct stored_pipeline {
  uint64_t key;
  gpu_pipeline *pipeline;
  uint32_t borrowers;
  struct stored_pipeline *older;
} stored_pipeline;

static void drop(stored_pipeline **link) {
  stored_pipeline *stored = *link;
  *link = stored->older;
  gpu_pipeline_destroy(stored->pipeline);
  free(stored);
}

static void move_to_front(pipeline_store *store, stored_pipeline **link) {
  stored_pipeline *stored = *link;
  *link = stored->older;
  stored->older = store->newest;
  store->newest = stored;
}

/* Leaves the pass's pipeline as the newest. */
static weft_status find_or_create(pipeline_store *store, weft_device *device, const weft_graph *graph,
                                  const graph_pass *pass, weft_error *error) {
  uint64_t key = gpu_pipeline_key(device, graph, pass);
  stored_pipeline **link = &store->newest;
  while (*link && (*link)->key != key)
    link = &(*link)->older;
  if (!*link) {
    *link = calloc(1, sizeof **link);
    if (!*link)
      return fail_memory(error);
    (*link)->key = key;
    weft_status status = gpu_pipeline_create(device, graph, pass, &(*link)->pipeline, error);
    if (status != WEFT_OK) {
      drop(link);
      return status;
    }
    store->created++;
  }
  move_to_front(store, link);
  return WEFT_OK;
}

weft_status pipelines_borrow(pipeline_store *store, weft_device *device, const weft_plan *plan,
                             const gpu_pipeline **pipelines, weft_error *error) {
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    if (!plan->steps.items[i].pass->program)
      continue;
    TRY(find_or_create(store, device, plan->graph, plan->steps.items[i].pass, error));
    store->newest->borrowers++;
    pipelines[i] = store->newest->pipeline;
  }
  return WEFT_OK;
}

void pipelines_return(pipeline_store *store, const gpu_pipeline *const *pipelines, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    stored_pipeline *stored = pipelines[i] ? store->newest : NULL;
    while (stored && stored->pipeline != pipelines[i])
      stored = stored->older;
    if (stored)
      stored->borrowers--;
  }
  uint32_t idle = 0;
  for (stored_pipeline **link = &store->newest; *link;)
    if (!(*link)->borrowers && ++idle > MOST_IDLE)
      drop(link);
    else
      link = &(*link)->older;
}

void pipelines_free(pipeline_store *store) {
  while (store->newest)
    drop(&store->newest);
}
