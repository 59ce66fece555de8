/* Events, as counters on the host. Waits within the plan never look at them. */
#include "run/run.h"

run_event *event_find(const weft_run *run, const char *name) {
  uint32_t number = names_find(&run->event_names, name);
  return number ? run->events.items[number - 1] : NULL;
}

/* An event that appears in mid-run has missed no frame. */
static run_event *add_event(weft_run *run, const weft_event_desc *desc) {
  run_event *event = ARENA_NEW(&run->arena, run_event, 1);
  const char *name = arena_text(&run->arena, desc->name);
  run_event **added = event && name ? LIST_ADD(&run->arena, run->events) : NULL;
  if (!added)
    return NULL;
  *event = (run_event){.name = name, .value = desc->external ? 0 : run->settled, .external = desc->external};
  *added = event;
  return names_add(&run->event_names, &run->arena, name, run->events.count) ? event : NULL;
}

static bool list_unsignalled(const weft_run *run, edition *edition) {
  const weft_graph *graph = edition->graph;
  for (uint32_t i = 0; i < run->events.count; i++) {
    run_event *event = run->events.items[i];
    uint32_t id = names_find(&graph->event_names, event->name);
    const graph_event *declared = id ? &graph->events.items[id - 1] : NULL;
    bool hosts = (declared ? declared->desc.external : event->external) && !event->had_signaller;
    if (hosts || (declared && declared->signallers.count))
      continue;
    run_event **added = LIST_ADD(&edition->arena, edition->unsignalled);
    if (!added)
      return false;
    *added = event;
  }
  return true;
}

bool events_find(weft_run *run, edition *edition) {
  const weft_graph *graph = edition->graph;
  edition->events = ARENA_NEW(&edition->arena, run_event *, graph->events.count);
  bool found = edition->events;
  uv_mutex_lock(&run->lock);
  for (uint32_t i = 0; found && i < graph->events.count; i++) {
    run_event *event = event_find(run, graph->events.items[i].desc.name);
    found = (edition->events[i] = event ? event : add_event(run, &graph->events.items[i].desc));
  }
  found = found && list_unsignalled(run, edition);
  uv_mutex_unlock(&run->lock);
  return found;
}

void events_adopt(weft_run *run, const edition *edition) {
  uv_mutex_lock(&run->lock);
  for (uint32_t i = 0; i < edition->graph->events.count; i++) {
    const graph_event *declared = &edition->graph->events.items[i];
    edition->events[i]->external = declared->desc.external;
    edition->events[i]->had_signaller |= declared->signallers.count > 0;
  }
  uv_mutex_unlock(&run->lock);
}

void event_raise(weft_run *run, run_event *event, uint64_t value) {
  if (value <= event->value)
    return;
  event->value = value;
  run->events_moved = true;
  release_batches(run, event);
  note_progress(run);
  uv_sem_post(&run->has_work);
  uv_async_send(&run->news);
}

weft_status event_find_external(const weft_run *run, const char *name, run_event **event, weft_error *error) {
  if (!(*event = event_find(run, name)))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no event \"%s\"", name);
  if (!(*event)->external)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "only passes may signal the event \"%s\"; declare it `external` for the host", name);
  return WEFT_OK;
}

static weft_status signal_event(weft_run *run, const char *name, uint64_t value, weft_error *error) {
  run_event *event;
  TRY(event_find_external(run, name, &event, error));
  if (value < event->value)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the event \"%s\" is at %llu, and cannot go down to %llu",
                name, (unsigned long long)event->value, (unsigned long long)value);
  traced_host_signal(run, event, value);
  event_raise(run, event, value);
  return WEFT_OK;
}

weft_status weft_run_signal(weft_run *run, const char *event, uint64_t value, weft_error *error) {
  uv_mutex_lock(&run->lock);
  weft_status status = signal_event(run, event, value, error);
  uv_mutex_unlock(&run->lock);
  return status;
}

weft_status weft_run_event_value(weft_run *run, const char *event, uint64_t *value, weft_error *error) {
  uv_mutex_lock(&run->lock);
  const run_event *found = event_find(run, event);
  *value = found ? found->value : 0;
  uv_mutex_unlock(&run->lock);
  return found ? WEFT_OK : fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no event \"%s\"", event);
}
