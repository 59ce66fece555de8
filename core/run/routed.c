/* The batches of a run's queues: held for its events, signalling them, and landing in its passes. */
#include "feed/landing.h"
#include "run/run.h"

weft_loader *weft_run_loader(weft_run *run) {
  return (*run->depots)->loader;
}

void release_batches(weft_run *team, const run_event *event) {
  const runner *run = *team->runners;
  for (landing *each = run->depot.landings; each; each = each->next)
    if (each->job && each->wait == event && event->value >= each->wait_value)
      load_release(run->depot.loader, each->job);
}

static void end_batch(void *routed, weft_batch *batch, weft_batch_status status) {
  landing *landing = routed;
  runner *run = landing->run;
  uv_mutex_lock(&run->team->lock);
  batch->status = landing->status = status;
  landing->job = NULL;
  if (landing->signal) {
    traced_host_signal(run->team, landing->signal, landing->signal_value);
    event_raise(run->team, landing->signal, landing->signal_value);
  }
  run->team->events_moved = true;
  note_file(run, 0, NULL);
  uv_mutex_unlock(&run->team->lock);
}

weft_status route_batch(void *context, const weft_batch_desc *desc, weft_batch *batch, weft_error *error) {
  runner *run = context;
  run_event *wait = desc->wait.event ? event_find(run->team, desc->wait.event) : NULL, *signal = NULL;
  if (desc->wait.event && !wait)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no event \"%s\"", desc->wait.event);
  if (desc->signal.event)
    TRY(event_find_external(run->team, desc->signal.event, &signal, error));
  landings_sweep(&run->depot, NULL, run->retired);
  landing *made, **link = &run->depot.landings;
  uint64_t allocations = gpu_allocations();
  TRY(landing_create(&run->depot, run->latest ? run->latest->graph : NULL, desc, batch, run->retired + 1,
                     &made, error));
  run->team->stats.summary.allocations += gpu_allocations() - allocations;
  made->run = run;
  made->job = &batch->job;
  made->wait = wait;
  made->wait_value = desc->wait.value;
  made->signal = signal;
  made->signal_value = desc->signal.value;
  batch->on_routed_end = end_batch;
  batch->routed = made;
  uv_mutex_lock(&run->team->lock);
  while (*link)
    link = &(*link)->next;
  *link = made;
  batch->job.held = wait && wait->value < desc->wait.value;
  load_start(batch->queue, &batch->job);
  uv_mutex_unlock(&run->team->lock);
  return WEFT_OK;
}
