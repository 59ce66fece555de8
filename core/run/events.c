#include "run/events.h"

#include "base/clock.h"
#include "base/trace.h"
#include "io/shared_event.h"

#include <stdlib.h>

enum { TRACED_SIGNALS = 64 };

struct run_event {
  event_table *table;
  const char *name;
  _Atomic uint64_t value;
  bool external;
  bool had_signaller;                  /* a pass, in some graph of the run */
  uint64_t missed;                     /* frames that were submitted before its first signaller came */
  uint64_t reached[WEFT_MOST_DEVICES]; /* the number of the last frame in which each device signalled it */
  shared_event *shared;                /* with other processes */
  event_hold *holds;                   /* in the order added */
  traced_signal signals[TRACED_SIGNALS];
};

struct event_table {
  arena arena;
  monitor *monitor;
  weft_trace *trace;
  LIST(run_event *) events;
  name_map names;
  uint32_t turns;
  uint32_t behind; /* how many events have missed frames that are yet to be made up for */
  bool has_risen, has_shared;
};

event_table *events_create(monitor *monitor, weft_trace *trace) {
  event_table *table = malloc(sizeof *table);
  if (table)
    *table = (event_table){.monitor = monitor, .trace = trace};
  return table;
}

/* Closing joins a listener, which may be waiting for the lock. */
static void stop_sharing(run_event *event) {
  monitor_lock(event->table->monitor);
  shared_event *shared = event->shared;
  event->shared = NULL;
  monitor_unlock(event->table->monitor);
  shared_event_close(shared);
}

void events_close(event_table *table) {
  if (!table)
    return;
  for (uint32_t i = 0; i < table->events.count; i++)
    stop_sharing(table->events.items[i]);
  monitor_lock(table->monitor);
  table->trace = NULL;
  monitor_unlock(table->monitor);
}

void events_destroy(event_table *table) {
  if (table)
    arena_free(&table->arena);
  free(table);
}

void events_take_turns(event_table *table, uint32_t device_count) {
  table->turns = device_count;
}

const char *event_name(const run_event *event) {
  return event->name;
}

uint64_t event_value(const run_event *event) {
  return event->value;
}

static run_event *named(const event_table *table, const char *name) {
  uint32_t number = names_find(&table->names, name);
  return number ? table->events.items[number - 1] : NULL;
}

weft_status events_find(const event_table *table, const char *name, run_event **found, weft_error *error) {
  *found = named(table, name);
  return *found ? WEFT_OK : fail(error, WEFT_BAD_VALUE, NOWHERE, "the run has no event \"%s\"", name);
}

weft_status events_find_external(const event_table *table, const char *name, run_event **found,
                                 weft_error *error) {
  TRY(events_find(table, name, found, error));
  if (!(*found)->external)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "only passes may signal the event \"%s\"; declare it `external` for the host", name);
  return WEFT_OK;
}

/* ---- Raising ---- */

void event_add_hold(run_event *event, event_hold *hold) {
  hold->job->held = event->value < hold->value;
  if (!hold->job->held)
    return;
  event_hold **at = &event->holds;
  while (*at)
    at = &(*at)->next;
  hold->next = NULL;
  *at = hold;
}

void event_drop_hold(run_event *event, const event_hold *hold) {
  event_hold **at = &event->holds;
  while (*at && *at != hold)
    at = &(*at)->next;
  if (*at)
    *at = hold->next;
}

static void release_holds(run_event *event) {
  for (event_hold **at = &event->holds; *at;) {
    event_hold *hold = *at;
    if (hold->value <= event->value) {
      *at = hold->next;
      load_release(hold->loader, hold->job);
    } else {
      at = &hold->next;
    }
  }
}

void events_note_rise(event_table *table) {
  table->has_risen = true;
  monitor_announce(table->monitor);
}

bool events_take_rise(event_table *table) {
  bool has_risen = table->has_risen;
  table->has_risen = false;
  return has_risen;
}

static void raise_here(run_event *event, uint64_t value) {
  if (value <= event->value)
    return;
  event->value = value;
  release_holds(event);
  events_note_rise(event->table);
}

static void raise_everywhere(run_event *event, uint64_t value) {
  if (event->shared)
    shared_event_raise(event->shared, value);
  raise_here(event, value);
}

/* Frames that are taken in turn may end in any order, but the event rises in theirs. Frame n + 1 is that of
 * the device at n % turns, so the value passes n once that device has signalled a later frame than n. */
void event_signal(run_event *event, uint32_t place, uint64_t number) {
  uint32_t turns = event->table->turns;
  uint64_t value = turns ? event->value : number;
  event->reached[place] = number;
  while (turns && event->reached[value % turns] > value)
    value++;
  raise_everywhere(event, value);
}

void event_note_signal(run_event *event, traced_signal signal) {
  event->signals[signal.value % TRACED_SIGNALS] = signal;
}

traced_signal event_signal_of(const run_event *event, uint64_t value) {
  traced_signal signal = event->signals[value % TRACED_SIGNALS];
  return signal.value == value ? signal : (traced_signal){0};
}

/* Each value that the event passes is noted, so that the frame which waits for it finds its cause. */
static void trace_host_signal(run_event *event, uint64_t value) {
  weft_trace *trace = event->table->trace;
  if (!trace)
    return;
  weft_trace_span(trace, "signal", event->name, clock_seconds());
  uint64_t from = event->value;
  for (uint64_t step = 1; step <= TRACED_SIGNALS && from + step <= value; step++)
    event_note_signal(event, (traced_signal){from + step, trace_thread(trace, "host"), clock_seconds()});
}

void event_signal_from_host(run_event *event, uint64_t value) {
  trace_host_signal(event, value);
  raise_everywhere(event, value);
}

weft_status events_signal(event_table *table, const char *name, uint64_t value, weft_error *error) {
  run_event *event;
  TRY(events_find_external(table, name, &event, error));
  if (value < event->value)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the event \"%s\" is at %llu, and cannot go down to %llu",
                name, (unsigned long long)event->value, (unsigned long long)value);
  event_signal_from_host(event, value);
  return WEFT_OK;
}

/* ---- Sharing with other processes ---- */

/* The host is woken even if nothing has risen, so that it notices a signaller's death. */
static void hear(void *context, uint64_t value) {
  run_event *event = context;
  monitor *monitor = event->table->monitor;
  monitor_lock(monitor);
  raise_here(event, value);
  monitor_wake_host(monitor);
  monitor_unlock(monitor);
}

static weft_status share(run_event *event, const weft_event_desc *desc, weft_error *error) {
  double timeout = monitor_timeout(event->table->monitor);
  weft_status status = shared_event_open(desc->shared, timeout, hear, event, &event->shared, error);
  if (status == WEFT_OK)
    event->table->has_shared = true;
  else
    error_locate(error, desc->origin);
  return status;
}

bool events_are_shared(const event_table *table) {
  return table->has_shared;
}

bool event_is_orphan(const run_event *event, uint64_t value) {
  return event->shared && shared_event_is_orphan(event->shared, value);
}

/* ---- Binding to a graph ---- */

static run_event *add_event(event_table *table, const weft_event_desc *desc, uint64_t past_frames) {
  run_event *event = ARENA_NEW(&table->arena, run_event, 1);
  const char *name = arena_text(&table->arena, desc->name);
  run_event **added = event && name ? LIST_ADD(&table->arena, table->events) : NULL;
  if (!added)
    return NULL;
  event->table = table;
  event->name = name;
  event->external = desc->external;
  event->value = desc->external ? 0 : past_frames;
  *added = event;
  return names_add(&table->names, &table->arena, name, table->events.count) ? event : NULL;
}

static weft_status bind_one(event_table *table, const graph_event *declared, uint64_t past_frames,
                            run_event **bound, weft_error *error) {
  run_event *event = named(table, declared->desc.name);
  if (!event)
    event = add_event(table, &declared->desc, past_frames);
  if (!event)
    return fail_memory(error);
  *bound = event;
  if (declared->desc.shared && !event->shared)
    TRY(share(event, &declared->desc, error));
  /* This makes the process known as a signaller, so that others learn of its death. */
  if (event->shared && declared->signallers.count)
    shared_event_raise(event->shared, 0);
  return WEFT_OK;
}

weft_status events_bind(event_table *table, const weft_graph *graph, uint64_t past_frames, arena *arena,
                        event_bindings *bindings, weft_error *error) {
  bindings->declared = ARENA_NEW(arena, run_event *, graph->events.count);
  if (!bindings->declared)
    return fail_memory(error);
  for (uint32_t i = 0; i < graph->events.count; i++)
    TRY(bind_one(table, &graph->events.items[i], past_frames, &bindings->declared[i], error));
  return WEFT_OK;
}

/* An external event is the host's to raise, unless a pass has ever been its signaller: a graph that leaves
 * that pass out must not leave its waiters waiting. */
static bool is_unsignalled(const run_event *event, const weft_graph *graph) {
  uint32_t id = names_find(&graph->event_names, event->name);
  const graph_event *declared = id ? &graph->events.items[id - 1] : NULL;
  if (declared && declared->signallers.count)
    return false;
  bool external = declared ? declared->desc.external : event->external;
  return !external || event->had_signaller;
}

bool events_list_unsignalled(const event_table *table, const weft_graph *graph, arena *arena,
                             event_bindings *bindings) {
  for (uint32_t i = 0; i < table->events.count; i++) {
    if (!is_unsignalled(table->events.items[i], graph))
      continue;
    run_event **added = LIST_ADD(arena, bindings->unsignalled);
    if (!added)
      return false;
    *added = table->events.items[i];
  }
  return true;
}

void events_adopt(const weft_graph *graph, const event_bindings *bindings, uint64_t past_frames) {
  for (uint32_t i = 0; i < graph->events.count; i++) {
    const graph_event *declared = &graph->events.items[i];
    run_event *event = bindings->declared[i];
    event->external = declared->desc.external;
    if (event->had_signaller || !declared->signallers.count)
      continue;
    event->had_signaller = true;
    event->missed = past_frames;
    event->table->behind += past_frames > 0;
  }
}

/* A wait that lags is for a frame before the signaller's first, so nothing else would end it. The event must
 * not rise while such a frame is pending, since that may be waiting for the host to raise it. */
void events_catch_up(event_table *table, uint64_t retired) {
  if (!table->behind)
    return;
  monitor_lock(table->monitor);
  for (uint32_t i = 0; i < table->events.count; i++) {
    run_event *event = table->events.items[i];
    if (event->missed && event->missed <= retired) {
      raise_everywhere(event, event->missed);
      event->missed = 0;
      table->behind--;
    }
  }
  monitor_unlock(table->monitor);
}
