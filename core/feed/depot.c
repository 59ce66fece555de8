#include "feed/depot.h"

#include "base/trace.h"
#include <stdlib.h>

weft_status depot_open(depot *depot, weft_level level, weft_error *error) {
  depot->readers = workers_create(level);
  depot->writers = workers_create(level);
  if (!depot->readers || !depot->writers)
    return fail(error, WEFT_LIMIT, NOWHERE, "the system has no threads to spare for a run");
  TRY(weft_loader_create(level, &depot->loader, error));
  for (size_t i = 0; i < COUNT_OF(depot->queues); i++)
    TRY(weft_queue_create(depot->loader, &(weft_queue_desc){.priority = (weft_priority)i}, &depot->queues[i],
                          error));
  return WEFT_OK;
}

void depot_halt(depot *depot) {
  if (depot->loader)
    loader_halt(depot->loader);
  workers_destroy(depot->writers);
}

void depot_close(depot *depot) {
  workers_destroy(depot->readers);
  for (size_t i = 0; i < COUNT_OF(depot->queues); i++)
    weft_queue_destroy(depot->queues[i]);
  weft_loader_destroy(depot->loader);
}

void *shelf_take(depot *depot, uint64_t key, size_t bytes, void (*destroy)(shelved *), bool *made) {
  shelved *item = depot->shelf;
  while (item && item->key != key)
    item = item->next;
  *made = !item;
  if (!item && (item = calloc(1, bytes))) {
    *item = (shelved){depot->shelf, key, 0, destroy};
    depot->shelf = item;
  }
  if (item)
    item->references++;
  return item;
}

void shelf_return(depot *depot, shelved *item) {
  if (!item || --item->references)
    return;
  shelved **link = &depot->shelf;
  while (*link != item)
    link = &(*link)->next;
  *link = item->next;
  item->destroy(item);
  free(item);
}

void depot_tell(depot *depot, uint64_t serial, const weft_error *error) {
  depot->listener(depot->context, serial, error);
  uv_cond_broadcast(&depot->progress);
}

void depot_trace(const depot *depot, const char *category, const char *name, double start) {
  trace_thread(depot->trace, "io");
  weft_trace_span(depot->trace, category, name, start);
}
