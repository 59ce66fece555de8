#include "store/pipelines.h"

#include <stdlib.h>

/* Enough to switch back and forth without a compile. On lavapipe each holds about 150 KB. */
enum { MOST_IDLE = 128 };

typedef struct stored_pipeline {
  uint64_t key;
  gpu_pipeline *pipeline;
  uint32_t borrowers;
  struct stored_pipeline *older;
} stored_pipeline;

static void drop(stored_pipeline **place) {
  stored_pipeline *stored = *place;
  *place = stored->older;
  gpu_pipeline_destroy(stored->pipeline);
  free(stored);
}

void pipelines_init(pipeline_store *store, weft_device *device) {
  store->device = device;
  uv_mutex_init(&store->lock);
}

/* Under the lock. It makes the one found the newest. */
static stored_pipeline *find(pipeline_store *store, uint64_t key) {
  stored_pipeline **place = &store->newest;
  while (*place && (*place)->key != key)
    place = &(*place)->older;
  stored_pipeline *stored = *place;
  if (stored) {
    *place = stored->older;
    stored->older = store->newest;
    store->newest = stored;
  }
  return stored;
}

static uint64_t key_of(const pipeline_store *store, const weft_plan *plan, uint32_t step) {
  return gpu_pipeline_key(store->device, plan->graph, plan->steps.items[step].pass);
}

bool pipelines_have(pipeline_store *store, const weft_plan *plan) {
  bool all = true;
  uv_mutex_lock(&store->lock);
  for (uint32_t i = 0; all && i < plan->steps.count; i++)
    all = !pass_has_shader(plan->steps.items[i].pass) || find(store, key_of(store, plan, i));
  uv_mutex_unlock(&store->lock);
  return all;
}

typedef struct missing_pipeline {
  const graph_pass *pass;
  uint64_t key;
  gpu_pipeline *made;
  weft_error *error;
} missing_pipeline;

typedef struct missing_pipelines {
  pipeline_store *store;
  const weft_graph *graph;
  arena arena;
  LIST(missing_pipeline) list;
} missing_pipelines;

static void make_missing(void *context, uint32_t index) {
  const missing_pipelines *all = context;
  missing_pipeline *mine = &all->list.items[index];
  if (gpu_pipeline_create(all->store->device, all->graph, mine->pass, &mine->made, mine->error)) {
    gpu_pipeline_destroy(mine->made);
    mine->made = NULL;
  }
}

static void note_missing(missing_pipelines *all, const graph_pass *pass, uint64_t key) {
  for (uint32_t i = 0; i < all->list.count; i++)
    if (all->list.items[i].key == key)
      return;
  missing_pipeline *added = LIST_ADD(&all->arena, all->list);
  if (added)
    *added = (missing_pipeline){pass, key, NULL, ARENA_NEW(&all->arena, weft_error, 1)};
}

/* Under the lock. It lends what the store has, and notes the rest as missing. */
static void lend(missing_pipelines *all, const weft_plan *plan, const gpu_pipeline **pipelines) {
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    if (!pass_has_shader(plan->steps.items[i].pass) || pipelines[i])
      continue;
    uint64_t key = key_of(all->store, plan, i);
    stored_pipeline *stored = find(all->store, key);
    if (stored) {
      stored->borrowers++;
      pipelines[i] = stored->pipeline;
    } else {
      note_missing(all, plan->steps.items[i].pass, key);
    }
  }
}

/* Under the lock. Another thread may have made the same pipeline meanwhile; the older then falls idle. */
static weft_status insert(pipeline_store *store, const missing_pipeline *missing, weft_error *error) {
  stored_pipeline *stored = missing->made ? malloc(sizeof *stored) : NULL;
  if (!stored) {
    gpu_pipeline_destroy(missing->made);
    return missing->error->code ? error_copy(error, missing->error) : fail_memory(error);
  }
  *stored = (stored_pipeline){missing->key, missing->made, 0, store->newest};
  store->newest = stored;
  store->created++;
  store->compiled += !gpu_pipeline_was_cached(missing->made);
  return WEFT_OK;
}

weft_status pipelines_borrow(pipeline_store *store, const weft_plan *plan, const gpu_pipeline **pipelines,
                             weft_error *error) {
  missing_pipelines all = {.store = store, .graph = plan->graph};
  uv_mutex_lock(&store->lock);
  lend(&all, plan, pipelines);
  uv_mutex_unlock(&store->lock);
  weft_status status = all.arena.failed ? fail_memory(error) : WEFT_OK;
  uint32_t count = all.arena.failed ? 0 : all.list.count;
  workers_each(store->compilers, count, make_missing, &all);
  uv_mutex_lock(&store->lock);
  while (count--) {
    weft_status inserted = insert(store, &all.list.items[count], error);
    status = inserted ? inserted : status;
  }
  lend(&all, plan, pipelines);
  uv_mutex_unlock(&store->lock);
  arena_free(&all.arena);
  return status;
}

void pipelines_return(pipeline_store *store, const gpu_pipeline *const *pipelines, uint32_t count) {
  uv_mutex_lock(&store->lock);
  for (uint32_t i = 0; i < count; i++) {
    stored_pipeline *stored = pipelines[i] ? store->newest : NULL;
    while (stored && stored->pipeline != pipelines[i])
      stored = stored->older;
    if (stored)
      stored->borrowers--;
  }
  uint32_t idle = 0;
  for (stored_pipeline **place = &store->newest; *place;)
    if (!(*place)->borrowers && ++idle > MOST_IDLE)
      drop(place);
    else
      place = &(*place)->older;
  uv_mutex_unlock(&store->lock);
}

void pipelines_free(pipeline_store *store) {
  while (store->newest)
    drop(&store->newest);
  uv_mutex_destroy(&store->lock);
}
