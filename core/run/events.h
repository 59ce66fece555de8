/* A run's events, as counters on the host which all its devices share. Waits within a plan never look at
 * them. An event lasts as long as its table, across rebuilds, and only the host's thread adds one. */
#ifndef WEFT_RUN_EVENTS_H
#define WEFT_RUN_EVENTS_H

#include "base/monitor.h"
#include "graph/graph.h"
#include "io/loader.h"
#include "weft/trace.h"

typedef struct event_table event_table;
typedef struct run_event run_event;

/* What a graph's frames do with the table's events. */
typedef struct event_bindings {
  run_event **declared;          /* for each of the graph's */
  LIST(run_event *) unsignalled; /* those that neither a pass nor the host signals: they follow the frames */
} event_bindings;

/* A load that waits for an event. Its owner sets the first three fields. */
typedef struct event_hold {
  weft_loader *loader;
  load_job *job;
  uint64_t value;
  struct event_hold *next;
} event_hold;

/* Where and when an event took a value, for the trace. */
typedef struct traced_signal {
  uint64_t value;
  const weft_track *track;
  double time; /* 0 if that is not known */
} traced_signal;

/* ---- On the host's thread, without the lock ---- */

/* NULL if memory ran out. */
event_table *events_create(monitor *monitor, weft_trace *trace);

/* Parts the events from other processes and from the trace. They can still be signalled. Both take NULL. */
void events_close(event_table *table);
void events_destroy(event_table *table);

/* Says, before any frame, how many devices take frames in turn: 0 if each has a share of every frame. */
void events_take_turns(event_table *table, uint32_t device_count);

/* Once the frames from before an event's first signaller have been retired, they count as having signalled
 * it. Call this after each load and each frame. */
void events_catch_up(event_table *table, uint64_t retired);

/* ---- On the host's thread, or under the lock. These fail with `bad-value`. ---- */

weft_status events_find(const event_table *table, const char *name, run_event **found, weft_error *error);

/* Finds one that the host may signal. */
weft_status events_find_external(const event_table *table, const char *name, run_event **found,
                                 weft_error *error);

/* ---- Under the lock ---- */

/* Finds the events of a whole graph, and adds those that are new as if the `past_frames` had signalled them.
 * The bindings lie in `arena`. */
weft_status events_bind(event_table *table, const weft_graph *graph, uint64_t past_frames, arena *arena,
                        event_bindings *bindings, weft_error *error);

/* Follows that, for a device whose frames are to move the unsignalled events. False if memory ran out. */
bool events_list_unsignalled(const event_table *table, const weft_graph *graph, arena *arena,
                             event_bindings *bindings);

/* Makes the bound events as the graph declares them, once its load can no longer fail. */
void events_adopt(const weft_graph *graph, const event_bindings *bindings, uint64_t past_frames);

/* Whether another process may raise one. */
bool events_are_shared(const event_table *table);

/* The host is told once of any number of rises, and of whatever else is noted as one. */
void events_note_rise(event_table *table);
bool events_take_rise(event_table *table);

/* The device at `place` signals it in the run's frame of this number. */
void event_signal(run_event *event, uint32_t place, uint64_t number);

/* The calling thread signals it. A value that it has reached already does nothing. */
void event_signal_from_host(run_event *event, uint64_t value);

/* The same for an external event by its name, where a lower value is an error. */
weft_status events_signal(event_table *table, const char *name, uint64_t value, weft_error *error);

/* Holds a job that is yet to be started, unless the event has the value already. Drop the hold when the job
 * ends. */
void event_add_hold(run_event *event, event_hold *hold);
void event_drop_hold(run_event *event, const event_hold *hold);

/* Whether the process that was to raise it to `value` has ended. */
bool event_is_orphan(const run_event *event, uint64_t value);

/* An event remembers only its latest signals. */
void event_note_signal(run_event *event, traced_signal signal);
traced_signal event_signal_of(const run_event *event, uint64_t value);

/* ---- On any thread ---- */

const char *event_name(const run_event *event);
uint64_t event_value(const run_event *event);

#endif
