#include "base/trace.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/names.h"
#include "base/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define SAMPLE_SECONDS 0.01

enum { USUAL_CAPACITY = 1 << 20, MOST_TRACKS = 512 };

typedef struct track {
  weft_track named;
  int statistics; /* a thread's, from the scheduler; or -1 */
  double value;   /* a counter's, or a thread's milliseconds of preemption so far */
  bool was_preempted;
} track;

typedef struct cell {
  _Atomic uint64_t number; /* of its mark, from 1; 0 while it is being written */
  weft_mark mark;
} cell;

struct weft_trace {
  cell *cells;
  uint32_t capacity;
  _Atomic uint64_t count;
  track tracks[MOST_TRACKS];
  atomic_uint track_count;
  uv_mutex_t lock; /* of the rest, and of adding a track or changing its value */
  arena arena;
  name_map numbers;
  LIST(const char *) texts;
  double sampled_at;
};

weft_status weft_trace_create(uint32_t capacity, weft_trace **trace, weft_error *error) {
  weft_trace *made = calloc(1, sizeof *made);
  cell *cells = calloc(capacity ? capacity : USUAL_CAPACITY, sizeof *cells);
  *trace = NULL;
  if (!made || !cells || uv_mutex_init(&made->lock)) {
    free(made);
    free(cells);
    return fail_memory(error);
  }
  made->cells = cells;
  made->capacity = capacity ? capacity : USUAL_CAPACITY;
  made->sampled_at = clock_seconds();
  *trace = made;
  return WEFT_OK;
}

void weft_trace_destroy(weft_trace *trace) {
  if (!trace)
    return;
  for (uint32_t i = 0; i < trace->track_count; i++)
    if (trace->tracks[i].statistics >= 0)
      close(trace->tracks[i].statistics);
  uv_mutex_destroy(&trace->lock);
  arena_free(&trace->arena);
  free(trace->cells);
  free(trace);
}

const char *trace_intern(weft_trace *trace, const char *text) {
  if (!trace)
    return "";
  uv_mutex_lock(&trace->lock);
  uint32_t number = names_find(&trace->numbers, text);
  const char *copy = number ? trace->texts.items[number - 1] : arena_text(&trace->arena, text);
  if (!number && copy && LIST_EXTEND(&trace->arena, trace->texts)) {
    trace->texts.items[trace->texts.count - 1] = copy;
    names_add(&trace->numbers, &trace->arena, copy, trace->texts.count);
  }
  uv_mutex_unlock(&trace->lock);
  return copy ? copy : "";
}

static track *find_track(weft_trace *trace, weft_track wanted) {
  for (track *at = trace->tracks, *end = at + trace->track_count; at < end; at++)
    if (at->named.kind == wanted.kind && at->named.id == wanted.id &&
        (wanted.kind != WEFT_TRACK_COUNTER || at->named.name == wanted.name))
      return at;
  return NULL;
}

static track *take_track(weft_trace *trace, weft_track wanted) {
  track *found = trace ? find_track(trace, wanted) : NULL;
  if (found || !trace)
    return found;
  int statistics = wanted.kind == WEFT_TRACK_THREAD ? thread_open_statistics() : -1;
  uv_mutex_lock(&trace->lock);
  found = find_track(trace, wanted);
  if (!found && trace->track_count < MOST_TRACKS) {
    found = &trace->tracks[trace->track_count];
    *found = (track){wanted, statistics, thread_preempted_ms(statistics), true};
    trace->track_count++;
  } else if (statistics >= 0) {
    close(statistics);
  }
  uv_mutex_unlock(&trace->lock);
  return found;
}

const weft_track *trace_track(weft_trace *trace, weft_track_kind kind, int32_t id, const char *name) {
  return (const weft_track *)take_track(trace, (weft_track){kind, id, name});
}

const weft_track *trace_thread(weft_trace *trace, const char *name) {
  return trace ? trace_track(trace, WEFT_TRACK_THREAD, thread_id(), name) : NULL;
}

/* Each cell is a sequence lock: a reader that finds the same number before and after its copy has a whole
 * mark. So no writer ever waits. */
void trace_note(weft_trace *trace, const weft_mark *mark) {
  if (!trace || !mark->track)
    return;
  uint64_t number = atomic_fetch_add_explicit(&trace->count, 1, memory_order_relaxed);
  cell *cell = &trace->cells[number % trace->capacity];
  atomic_store_explicit(&cell->number, 0, memory_order_relaxed);
  atomic_thread_fence(memory_order_release);
  cell->mark = *mark;
  atomic_store_explicit(&cell->number, number + 1, memory_order_release);
}

void trace_work(weft_trace *trace, const char *category, const char *name, double start, int64_t frame) {
  if (trace)
    trace_note(trace, &(weft_mark){.track = trace_thread(trace, "host"),
                                   .category = category,
                                   .name = name,
                                   .start = start,
                                   .end = clock_seconds(),
                                   .frame = frame});
}

void weft_trace_span(weft_trace *trace, const char *category, const char *name, double start) {
  trace_work(trace, trace_intern(trace, category), trace_intern(trace, name), start, -1);
}

static void note_value(weft_trace *trace, const track *on, double now, double value) {
  trace_note(trace, &(weft_mark){.kind = WEFT_MARK_VALUE,
                                 .track = &on->named,
                                 .category = "counter",
                                 .name = on->named.name,
                                 .start = on->statistics < 0 ? now : trace->sampled_at,
                                 .end = now,
                                 .frame = -1,
                                 .value = value});
}

void weft_trace_count(weft_trace *trace, const char *name, double value) {
  track *counter = take_track(trace, (weft_track){WEFT_TRACK_COUNTER, 0, trace_intern(trace, name)});
  if (!counter)
    return;
  uv_mutex_lock(&trace->lock);
  if (counter->value != value)
    note_value(trace, counter, clock_seconds(), value);
  counter->value = value;
  uv_mutex_unlock(&trace->lock);
}

static void sample_thread(weft_trace *trace, track *thread, double now) {
  double total = thread_preempted_ms(thread->statistics);
  double more = total > thread->value ? total - thread->value : 0;
  if (more > 0 || thread->was_preempted)
    note_value(trace, thread, now, more);
  thread->value += more;
  thread->was_preempted = more > 0;
}

void trace_sample(weft_trace *trace) {
  if (!trace)
    return;
  uv_mutex_lock(&trace->lock);
  double now = clock_seconds();
  bool due = now - trace->sampled_at >= SAMPLE_SECONDS;
  for (track *at = trace->tracks; due && at < trace->tracks + trace->track_count; at++) {
    if (at->named.kind == WEFT_TRACK_COUNTER)
      note_value(trace, at, now, at->value);
    else if (at->statistics >= 0)
      sample_thread(trace, at, now);
  }
  trace->sampled_at = due ? now : trace->sampled_at;
  uv_mutex_unlock(&trace->lock);
}

void weft_trace_range(const weft_trace *trace, uint64_t *first, uint64_t *end) {
  *end = trace->count;
  *first = *end > trace->capacity ? *end - trace->capacity : 0;
}

bool weft_trace_read(const weft_trace *trace, uint64_t number, weft_mark *mark) {
  const cell *cell = &trace->cells[number % trace->capacity];
  if (cell->number != number + 1)
    return false;
  *mark = cell->mark;
  atomic_thread_fence(memory_order_acquire);
  return cell->number == number + 1;
}
