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

static void drop(stored_pipeline **link) {
  stored_pipeline *stored = *link;
  *link = stored->older;
  gpu_pipeline_destroy(stored->pipeline);
  free(stored);
}

void pipelines_init(pipeline_store *store, weft_device *device) {
  store->device = device;
  uv_mutex_init(&store->lock);
}

/* Under the lock. It makes the one found the newest. */
static stored_pipeline *find(pipeline_store *store, uint64_t key) {
  stored_pipeline **link = &store->newest;
  while (*link && (*link)->key != key)
    link = &(*link)->older;
  stored_pipeline *stored = *link;
  if (stored) {
    *link = stored->older;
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
    all = !plan->steps.items[i].pass->program || find(store, key_of(store, plan, i));
  uv_mutex_unlock(&store->lock);
  return all;
}

typedef struct order {
  const graph_pass *pass;
  uint64_t key;
  gpu_pipeline *made;
  weft_error *error;
} order;

typedef struct orders {
  pipeline_store *store;
  const weft_graph *graph;
  arena arena;
  LIST(order) list;
} orders;

static void fill_order(void *context, uint32_t index) {
  const orders *all = context;
  order *mine = &all->list.items[index];
  if (gpu_pipeline_create(all->store->device, all->graph, mine->pass, &mine->made, mine->error)) {
    gpu_pipeline_destroy(mine->made);
    mine->made = NULL;
  }
}

static void place_order(orders *all, const graph_pass *pass, uint64_t key) {
  for (uint32_t i = 0; i < all->list.count; i++)
    if (all->list.items[i].key == key)
      return;
  order *added = LIST_ADD(&all->arena, all->list);
  if (added)
    *added = (order){pass, key, NULL, ARENA_NEW(&all->arena, weft_error, 1)};
}

/* Under the lock. It lends what the store has, and orders the rest. */
static void lend(orders *all, const weft_plan *plan, const gpu_pipeline **pipelines) {
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    if (!plan->steps.items[i].pass->program || pipelines[i])
      continue;
    uint64_t key = key_of(all->store, plan, i);
    stored_pipeline *stored = find(all->store, key);
    if (stored) {
      stored->borrowers++;
      pipelines[i] = stored->pipeline;
    } else {
      place_order(all, plan->steps.items[i].pass, key);
    }
  }
}

/* Under the lock. */
static weft_status shelve(pipeline_store *store, const order *filled, weft_error *error) {
  stored_pipeline *stored = filled->made ? malloc(sizeof *stored) : NULL;
  if (!stored) {
    gpu_pipeline_destroy(filled->made);
    return filled->error->code ? error_copy(error, filled->error) : fail_memory(error);
  }
  *stored = (stored_pipeline){filled->key, filled->made, 0, store->newest};
  store->newest = stored;
  store->created++;
  store->compiled += !gpu_pipeline_was_cached(filled->made);
  return WEFT_OK;
}

weft_status pipelines_borrow(pipeline_store *store, const weft_plan *plan, const gpu_pipeline **pipelines,
                             weft_error *error) {
  orders all = {.store = store, .graph = plan->graph};
  uv_mutex_lock(&store->lock);
  lend(&all, plan, pipelines);
  uv_mutex_unlock(&store->lock);
  weft_status status = all.arena.failed ? fail_memory(error) : WEFT_OK;
  uint32_t count = all.arena.failed ? 0 : all.list.count;
  workers_each(store->compilers, count, fill_order, &all);
  uv_mutex_lock(&store->lock);
  while (count--) {
    weft_status shelved = shelve(store, &all.list.items[count], error);
    status = shelved ? shelved : status;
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
  for (stored_pipeline **link = &store->newest; *link;)
    if (!(*link)->borrowers && ++idle > MOST_IDLE)
      drop(link);
    else
      link = &(*link)->older;
  uv_mutex_unlock(&store->lock);
}

void pipelines_free(pipeline_store *store) {
  while (store->newest)
    drop(&store->newest);
  uv_mutex_destroy(&store->lock);
}
