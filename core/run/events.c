/* Events, as counters on the host, which all runners share. Waits within a plan never look at them. */
#include "io/shared_event.h"
#include "run/run.h"

run_event *event_find(const weft_run *team, const char *name) {
  uint32_t number = names_find(&team->event_names, name);
  return number ? team->events.items[number - 1] : NULL;
}

/* An event that appears in mid-run has missed no frame. */
static run_event *add_event(weft_run *team, const weft_event_desc *desc) {
  run_event *event = ARENA_NEW(&team->arena, run_event, 1);
  const char *name = arena_text(&team->arena, desc->name);
  run_event **added = event && name ? LIST_ADD(&team->arena, team->events) : NULL;
  if (!added)
    return NULL;
  uint64_t settled = team->in_turn ? team->retired : (*team->runners)->settled;
  *event = (run_event){
      .team = team, .name = name, .value = desc->external ? 0 : settled, .external = desc->external};
  *added = event;
  return names_add(&team->event_names, &team->arena, name, team->events.count) ? event : NULL;
}

static bool list_unsignalled(const weft_run *team, edition *edition) {
  const weft_graph *graph = graph_whole(edition->graph);
  for (uint32_t i = 0; i < team->events.count; i++) {
    run_event *event = team->events.items[i];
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

static void raise_here(weft_run *team, run_event *event, uint64_t value) {
  if (value <= event->value)
    return;
  event->value = value;
  team->events_moved = true;
  release_batches(team, event);
  note_file(*team->runners, 0, NULL);
}

void event_raise(weft_run *team, run_event *event, uint64_t value) {
  if (event->shared)
    shared_event_raise(event->shared, value);
  raise_here(team, event, value);
}

static void hear(void *context, uint64_t value) {
  run_event *event = context;
  uv_mutex_lock(&event->team->lock);
  raise_here(event->team, event, value);
  uv_async_send(&event->team->news);
  uv_mutex_unlock(&event->team->lock);
}

static weft_status find_one(weft_run *team, const graph_event *declared, run_event **found,
                            weft_error *error) {
  run_event *event = event_find(team, declared->desc.name);
  if (!(*found = event = event ? event : add_event(team, &declared->desc)))
    return fail_memory(error);
  if (declared->desc.shared && !event->shared &&
      shared_event_open(declared->desc.shared, hear, event, &event->shared, error)) {
    error_locate(error, declared->desc.origin);
    return error ? error->code : WEFT_IO;
  }
  team->has_shared |= event->shared != NULL;
  if (event->shared && declared->signallers.count)
    shared_event_raise(event->shared, 0);
  return WEFT_OK;
}

weft_status events_find(runner *run, edition *edition, weft_error *error) {
  const weft_graph *graph = graph_whole(edition->graph);
  edition->events = ARENA_NEW(&edition->arena, run_event *, graph->events.count);
  weft_status status = edition->events ? WEFT_OK : fail_memory(error);
  uv_mutex_lock(&run->team->lock);
  for (uint32_t i = 0; !status && i < graph->events.count; i++)
    status = find_one(run->team, &graph->events.items[i], &edition->events[i], error);
  if (!status && (!run->place || run->team->in_turn) && !list_unsignalled(run->team, edition))
    status = fail_memory(error);
  uv_mutex_unlock(&run->team->lock);
  return status;
}

void events_adopt(runner *run, const edition *edition) {
  uv_mutex_lock(&run->team->lock);
  for (uint32_t i = 0; i < graph_whole(edition->graph)->events.count; i++) {
    const graph_event *declared = &graph_whole(edition->graph)->events.items[i];
    edition->events[i]->external = declared->desc.external;
    edition->events[i]->had_signaller |= declared->signallers.count > 0;
  }
  uv_mutex_unlock(&run->team->lock);
}

void event_signal(const runner *run, run_event *event, uint64_t number) {
  weft_run *team = run->team;
  uint64_t value = team->in_turn ? event->value : number;
  event->reached[run->place] = number;
  while (team->in_turn && event->reached[value % team->count] > value)
    value++;
  event_raise(team, event, value);
}

void events_close(weft_run *team) {
  for (uint32_t i = 0; i < team->events.count; i++)
    shared_event_close(team->events.items[i]->shared);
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
