#include "store/pipelines.h"

#include <stdlib.h>

/* Enough to switch back and forth without a compile. On lavapipe each holds about 150 KB. */
enum { MOST_IDLE = 128 };

typedef struct stored_pipeline {
  key_link content, address;
  gpu_pipeline *pipeline;
  uint32_t borrowers;
  struct stored_pipeline *older, *newer;
} stored_pipeline;

static void make_newest(pipeline_store *store, stored_pipeline *stored) {
  stored->newer = NULL;
  stored->older = store->newest;
  if (stored->older)
    stored->older->newer = stored;
  store->newest = stored;
}

static void unlist(pipeline_store *store, const stored_pipeline *stored) {
  *(stored->newer ? &stored->newer->older : &store->newest) = stored->older;
  if (stored->older)
    stored->older->newer = stored->newer;
}

static void drop(pipeline_store *store, stored_pipeline *stored) {
  unlist(store, stored);
  keys_remove(&store->by_content, &stored->content);
  keys_remove(&store->by_address, &stored->address);
  gpu_pipeline_destroy(stored->pipeline);
  free(stored);
}

void pipelines_init(pipeline_store *store, weft_device *device) {
  store->device = device;
  uv_mutex_init(&store->lock);
}

/* Under the lock. It makes the one found the newest. */
static stored_pipeline *find(pipeline_store *store, uint64_t key) {
  key_link *link = keys_find(&store->by_content, key);
  if (!link)
    return NULL;
  stored_pipeline *stored = KEYED_ITEM(link, stored_pipeline, content);
  unlist(store, stored);
  make_newest(store, stored);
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
  key_table keys; /* of those */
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
  key_link *link = keys_find(&all->keys, key) ? NULL : ARENA_NEW(&all->arena, key_link, 1);
  missing_pipeline *added = link ? LIST_ADD(&all->arena, all->list) : NULL;
  if (!added)
    return;
  *added = (missing_pipeline){pass, key, NULL, ARENA_NEW(&all->arena, weft_error, 1)};
  keys_add(&all->keys, link, key);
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

/* Under the lock. Another thread may have made the same pipeline meanwhile; one of the two then falls idle.
 */
static weft_status insert(pipeline_store *store, const missing_pipeline *missing, weft_error *error) {
  stored_pipeline *stored = missing->made ? malloc(sizeof *stored) : NULL;
  if (!stored) {
    gpu_pipeline_destroy(missing->made);
    return missing->error->code ? error_copy(error, missing->error) : fail_memory(error);
  }
  *stored = (stored_pipeline){.pipeline = missing->made};
  make_newest(store, stored);
  keys_add(&store->by_content, &stored->content, missing->key);
  keys_add(&store->by_address, &stored->address, (uintptr_t)stored->pipeline);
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
  keys_clear(&all.keys);
  arena_free(&all.arena);
  return status;
}

void pipelines_return(pipeline_store *store, const gpu_pipeline *const *pipelines, uint32_t count) {
  uv_mutex_lock(&store->lock);
  for (uint32_t i = 0; i < count; i++) {
    key_link *link = keys_find(&store->by_address, (uintptr_t)pipelines[i]);
    if (link)
      KEYED_ITEM(link, stored_pipeline, address)->borrowers--;
  }
  uint32_t idle = 0;
  for (stored_pipeline *stored = store->newest, *older; stored; stored = older) {
    older = stored->older;
    if (!stored->borrowers && ++idle > MOST_IDLE)
      drop(store, stored);
  }
  uv_mutex_unlock(&store->lock);
}

void pipelines_free(pipeline_store *store) {
  for (stored_pipeline *stored = store->newest, *older; stored; stored = older) {
    older = stored->older;
    drop(store, stored);
  }
  uv_mutex_destroy(&store->lock);
}
