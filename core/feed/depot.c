#include "feed/depot.h"

#include "base/clock.h"
#include "base/trace.h"

#include <stdlib.h>

static weft_status start_threads(depot *depot, weft_error *error) {
  depot->readers = workers_create(depot->desc.level);
  depot->writers = workers_create(depot->desc.level);
  if (!depot->readers || !depot->writers)
    return fail_threads(error);
  TRY(weft_loader_create(depot->desc.level, &depot->loader, error));
  for (size_t i = 0; i < COUNT_OF(depot->queues); i++) {
    weft_queue_desc desc = {.priority = (weft_priority)i};
    TRY(weft_queue_create(depot->loader, &desc, &depot->queues[i], error));
  }
  return WEFT_OK;
}

weft_status depot_create(const depot_desc *desc, depot **made, weft_error *error) {
  depot *depot = *made = calloc(1, sizeof *depot);
  if (!depot)
    return fail_memory(error);
  depot->desc = *desc;
  depot->device = gpu_device_retain(desc->devices[desc->place]);
  depot->shared_shelf = desc->first ? &desc->first->shelf : &depot->shelf;
  depot->landings = (landing_list){.device = depot->device, .monitor = desc->monitor};
  return start_threads(depot, error);
}

static bool loads_end(const depot *depot, double seconds) {
  return !depot->loader || loader_await_idle(depot->loader, seconds);
}

static bool saves_end(const depot *depot, double seconds) {
  return !depot->writers || workers_await_idle(depot->writers, seconds);
}

static bool reads_end(const depot *depot, double seconds) {
  return !depot->readers || workers_await_idle(depot->readers, seconds);
}

/* Each file that ends meanwhile is progress, and puts the deadline off. On giving up it lets go of the trace,
 * which the host may destroy before the thread comes back. */
static bool await_threads(depot *depot, bool (*end_within)(const struct depot *, double seconds)) {
  double since = clock_seconds();
  double patience = 0;
  while (!end_within(depot, patience)) {
    monitor_lock(depot->desc.monitor);
    patience = monitor_patience(depot->desc.monitor, since);
    if (patience <= 0)
      depot->desc.trace = NULL;
    monitor_unlock(depot->desc.monitor);
    if (patience <= 0)
      return false;
  }
  return true;
}

bool depot_halt(depot *depot) {
  if (!depot)
    return true;
  if (depot->loader)
    loader_halt(depot->loader);
  return await_threads(depot, loads_end) && await_threads(depot, saves_end);
}

static void free_warnings(depot *depot) {
  while (depot->warnings) {
    depot_warning *first = depot->warnings;
    depot->warnings = first->next;
    free(first);
  }
}

bool depot_destroy(depot *depot) {
  if (!depot)
    return true;
  if (!await_threads(depot, reads_end))
    return false;
  workers_destroy(depot->readers);
  workers_destroy(depot->writers);
  for (size_t i = 0; i < COUNT_OF(depot->queues); i++)
    weft_queue_destroy(depot->queues[i]);
  weft_loader_destroy(depot->loader);
  shelf_destroy_stuck(&depot->shelf);
  weft_device_destroy(depot->device);
  free_warnings(depot);
  free(depot);
  return true;
}

bool depot_await(const depot *depot, bool (*is_done)(const shelved *item), const shelved *item) {
  double since = clock_seconds();
  while (!is_done(item)) {
    double patience = monitor_patience(depot->desc.monitor, since);
    if (patience <= 0)
      return false;
    monitor_wait(depot->desc.monitor, patience);
  }
  return true;
}

void depot_fail(const depot *depot, uint64_t serial, const weft_error *error, weft_origin origin) {
  weft_error located = *error;
  error_locate(&located, origin);
  fault_note(depot->desc.fault, serial, &located);
  monitor_announce(depot->desc.monitor);
}

/* The host reads the list without the lock, so a warning is whole before it is linked. One that there is no
 * memory to keep fails the run, so as not to go unsaid. */
void depot_warn(depot *depot, uint64_t serial, uint64_t key, const weft_error *warning, weft_origin origin) {
  _Atomic(depot_warning *) *end = &(depot->desc.first ? depot->desc.first : depot)->warnings;
  for (depot_warning *each; (each = *end); end = &each->next)
    if (each->key == key)
      return;
  depot_warning *added = depot->desc.strict ? NULL : calloc(1, sizeof *added);
  if (!added) {
    depot_fail(depot, serial, warning, origin);
    return;
  }
  added->key = key;
  added->warning = *warning;
  error_locate(&added->warning, origin);
  *end = added;
}

const weft_error *depot_warning_at(const depot *depot, uint32_t index) {
  const depot_warning *each = depot->warnings;
  for (; each && index; index--)
    each = each->next;
  return each ? &each->warning : NULL;
}

void depot_trace(const depot *depot, const char *category, const char *name, double start) {
  trace_thread(depot->desc.trace, "io");
  weft_trace_span(depot->desc.trace, category, name, start);
}
