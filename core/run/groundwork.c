#include "run/groundwork.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/trace.h"
#include "run/rest.h"

#include <stdlib.h>

struct groundwork_store {
  arena *arena;
  pipeline_store *pipelines;
  depot *depot;
  weft_trace *trace;
  LIST(groundwork *) prepared;
  groundwork *current; /* not counted as a reference */
};

uint64_t groundwork_key(weft_graph *graph) {
  return HASH(graph_hash_structure(graph_whole(graph)), feed_stamp(graph_whole(graph)));
}

groundwork_store *groundwork_store_create(arena *arena, pipeline_store *pipelines, depot *depot,
                                          weft_trace *trace) {
  groundwork_store *store = ARENA_NEW(arena, groundwork_store, 1);
  if (store)
    *store = (groundwork_store){.arena = arena, .pipelines = pipelines, .depot = depot, .trace = trace};
  return store;
}

static weft_status make_plan(groundwork *groundwork, const device_share *share, weft_error *error) {
  weft_device *device = groundwork->store->pipelines->device;
  double start = clock_seconds();
  TRY(gpu_heaps_create(device, share->graph, share->plan_desc, &groundwork->plan, &groundwork->heaps, error));
  trace_work(groundwork->store->trace, "rebuild", "plan and allocate", start, -1);
  return gpu_device_validates(device) ? weft_plan_check(groundwork->plan, error) : WEFT_OK;
}

static weft_status borrow_pipelines(groundwork *groundwork, weft_error *error) {
  groundwork->pipelines =
      ARENA_NEW(&groundwork->plan->arena, const gpu_pipeline *, groundwork->plan->steps.count);
  if (!groundwork->pipelines)
    return fail_memory(error);
  double start = clock_seconds();
  TRY(pipelines_borrow(groundwork->store->pipelines, groundwork->plan, groundwork->pipelines, error));
  trace_work(groundwork->store->trace, "rebuild", "create pipelines", start, -1);
  return WEFT_OK;
}

static bool fill_tables(groundwork *groundwork) {
  weft_plan *plan = groundwork->plan;
  groundwork->restless = rest_find_restless(plan, groundwork->feed, &plan->arena);
  return groundwork->restless && tables_fill(&groundwork->tables, plan, groundwork->feed, NULL) &&
         tables_fill(&groundwork->tables_at_rest, plan, groundwork->feed, groundwork->restless);
}

static weft_status lay(groundwork *groundwork, const device_share *share, weft_error *error) {
  TRY(make_plan(groundwork, share, error));
  TRY(borrow_pipelines(groundwork, error));
  TRY(feed_create(groundwork->store->depot, groundwork->plan, &groundwork->feed, error));
  return fill_tables(groundwork) ? WEFT_OK : fail_memory(error);
}

static groundwork *find(const groundwork_store *store, uint64_t key) {
  for (uint32_t i = 0; i < store->prepared.count; i++)
    if (store->prepared.items[i]->key == key)
      return store->prepared.items[i];
  return store->current && store->current->key == key ? store->current : NULL;
}

bool groundwork_is_ready(const groundwork_store *store, uint64_t key) {
  return find(store, key) != NULL;
}

weft_status groundwork_take(groundwork_store *store, const device_share *share, groundwork **taken,
                            weft_error *error) {
  *taken = find(store, share->key);
  if (*taken) {
    (*taken)->references++;
    return WEFT_OK;
  }
  *taken = malloc(sizeof **taken);
  if (!*taken)
    return fail_memory(error);
  **taken = (groundwork){.store = store, .references = 1, .key = share->key};
  return lay(*taken, share, error);
}

void groundwork_release(groundwork *groundwork) {
  if (!groundwork || --groundwork->references)
    return;
  if (groundwork->store->current == groundwork)
    groundwork->store->current = NULL;
  if (groundwork->pipelines)
    pipelines_return(groundwork->store->pipelines, groundwork->pipelines, groundwork->plan->steps.count);
  feed_destroy(groundwork->feed);
  gpu_heaps_destroy(groundwork->heaps);
  weft_plan_destroy(groundwork->plan);
  free(groundwork);
}

void groundwork_make_current(groundwork *groundwork) {
  groundwork->store->current = groundwork;
}

static weft_status prepare_one(groundwork_store *store, const device_share *share, weft_error *error) {
  groundwork *taken;
  weft_status status = groundwork_take(store, share, &taken, error);
  if (status == WEFT_OK && !LIST_EXTEND(store->arena, store->prepared))
    status = fail_memory(error);
  if (status == WEFT_OK)
    store->prepared.items[store->prepared.count - 1] = taken;
  else
    groundwork_release(taken);
  return status;
}

/* The old ones go last, so that those which are still wanted are found. */
weft_status groundwork_prepare(groundwork_store *store, const device_share *shares, uint32_t count,
                               weft_error *error) {
  uint32_t old = store->prepared.count;
  weft_status status = WEFT_OK;
  for (uint32_t i = 0; i < count && status == WEFT_OK; i++)
    status = prepare_one(store, &shares[i], error);
  for (uint32_t i = 0; i < old; i++)
    groundwork_release(store->prepared.items[i]);
  store->prepared.count -= old;
  for (uint32_t i = 0; i < store->prepared.count; i++)
    store->prepared.items[i] = store->prepared.items[old + i];
  return status;
}
