/* A run's parts. It has a runner for each device. The host's thread loads graphs, prepares frames and takes
 * completions. In each runner one thread submits each batch when it may go, one for each channel watches it
 * finish, and workers read and write files. They meet under the run's lock, which is never held across a
 * driver call, a file or the host's code. A submit thread does without it, by atomics, so that no thread of a
 * lower priority can hold it up; it takes it only to gather what batches and tiles have loaded. */
#ifndef WEFT_RUN_RUN_H
#define WEFT_RUN_RUN_H

#include "base/clock.h"
#include "base/trace.h"
#include "run/once.h"
#include "store/kept.h"
#include "store/pipelines.h"

enum { MOST_FRAMES_IN_FLIGHT = 16, MOST_LOOKAHEAD = 256, STATS_WINDOW = 4096, TRACED_SIGNALS = 64 };

typedef struct runner runner;

/* Where and when an event took a value, for the trace. */
typedef struct traced_signal {
  uint64_t value;
  const weft_track *track;
  double time;
} traced_signal;

typedef struct run_event {
  weft_run *team;
  const char *name;
  _Atomic uint64_t value;
  bool external;
  bool had_signaller;
  uint64_t reached[WEFT_MOST_DEVICES];   /* by each runner */
  struct shared_event *shared;           /* with other processes */
  traced_signal signals[TRACED_SIGNALS]; /* the latest, by value */
} run_event;

/* What one frame in flight has to itself. */
typedef struct frame_slot {
  gpu_resource *uniforms;
  gpu_timer *timer;
  gpu_commands *commands[2], *held; /* by history parity; and of the overlays, if there are any */
  uint64_t loads;                   /* of the graph whose fixed values it holds */
  bool *given, *skipped, *reported; /* for each step, as is the next */
  const gpu_patch **patches;
} frame_slot;

typedef LIST(uint32_t) index_list;

typedef struct pass_clock {
  double total_ms;
  uint64_t count;
} pass_clock;

/* What a graph needs whatever ran before it. Editions may share it, since each starts after the last ends. */
typedef struct groundwork {
  uint32_t references;
  uint64_t key;
  weft_plan *plan;
  gpu_heaps *heaps;
  const gpu_pipeline **pipelines;
  feed *feed;
} groundwork;

/* A graph made ready to run. It serves every later graph that differs only in bound numbers. */
typedef struct edition {
  arena arena;
  uint32_t references;
  groundwork *groundwork;
  weft_graph *graph; /* the latest; the plan has the first */
  uint64_t loads, frames;
  weft_plan *plan; /* these two are the groundwork's */
  feed *feed;
  kept_set kept;
  gpu_commands *fills; /* until its first frame ends */
  bool has_overlays;
  value_layout values;
  once_tracker once;
  frame_slot slots[MOST_FRAMES_IN_FLIGHT];
  pass_clock *clocks;                  /* for each step */
  uint32_t *batches_of[CHANNEL_COUNT]; /* by ordinal */
  index_list *watched;                 /* for each batch: its steps that have to do with the host */
  index_list transfers, notifying;     /* steps, the latter in written order */
  run_event **events;                  /* for each of the graph's */
  LIST(run_event *) unsignalled;       /* the run's events that advance with the frame */
  const char **traced_names;           /* for each step */
  double *batch_ends;                  /* for each batch, in the last frame of each parity that was traced */
} edition;

typedef struct frame {
  edition *edition;
  frame_slot *slot;
  gpu_commands *commands;
  uint64_t serial, number; /* from 1: among its runner's frames, and among the run's, as events count */
  int64_t index;
  bool first;                   /* of its edition: the fills go before it, as render's `base` */
  uint64_t base[CHANNEL_COUNT]; /* where each timeline stands before its first batch */
  uint32_t reported;            /* how many of `notifying`, from its start, need no more looking at */
  double submitted_at, released_at, ended_at, cpu_seconds;
  weft_frame_desc desc;
  weft_rate rate; /* the rest is for pacing */
  gpu_resource *screen;
  double host_seconds,
      gpu_seconds; /* spent on it by the host, waiting aside, and from its release to its end */
  weft_showing showing;
} frame;

typedef struct channel {
  runner *run;
  uint64_t planned, done; /* timeline values */
  _Atomic uint64_t sent;
  uv_sem_t has_sent;
  uv_thread_t watcher;
  double traced_until; /* the host's */
} channel;

/* The submit thread's. A frame is released, ends on the GPU, is finished with by the pacer, and is shown. */
typedef struct pacing {
  weft_pacer *pacer; /* NULL if the run is not paced */
  gpu_screen *screen;
  double epoch, lead;
  uint64_t released, ended, finished; /* serials */
  _Atomic uint64_t shown;
  double ended_at, show_at, showing_seconds;
  _Atomic double idle_until; /* on the monotonic clock: no progress is due before this */
} pacing;

/* The host's side of a paced run. */
typedef struct host_clock {
  weft_rate rate;
  weft_clock next;
  double interval;
  double slip;       /* by which the display has run ahead of `next` */
  double busy_since; /* the last submission, moved on by the time spent waiting */
} host_clock;

typedef struct run_stats {
  float frame_ms[STATS_WINDOW], cpu_ms[STATS_WINDOW];
  double last_end;
  weft_stats summary;
  weft_pass_time pass;
} run_stats;

/* The graph that is being compiled in the background, or was last. */
typedef struct precompiler {
  worker_job job;
  workers *thread;
  pipeline_store *pipelines;
  weft_graph *graph;
  atomic_bool busy, stale;
} precompiler;

struct runner {
  weft_run *team;
  uint32_t place; /* among its runners */

  /* The host's. */
  arena arena;
  weft_device *device;
  weft_run_desc desc;
  gpu_lanes *lanes;
  workers *recorders;
  depot depot;
  LIST(groundwork *) prepared;
  pacing pacing;
  uv_sem_t has_work, has_level;
  pipeline_store pipelines;
  precompiler precompiler;
  edition *latest, *running; /* of the next frame, and of the last submitted */
  frame shown;               /* the last finished */
  double traced_until;       /* on the display's track */
  uv_thread_t submitter;
  uint32_t thread_count; /* the submitter, then the watchers */

  /* Under the lock. Only the host changes `submitted` and `retired`, so it may read them without. */
  frame frames[MOST_FRAMES_IN_FLIGHT];
  _Atomic uint64_t submitted; /* serials, as are these: ended on the GPU, and reported */
  uint64_t settled, retired;
  channel channels[CHANNEL_COUNT];
  weft_error fault;              /* the earliest frame's */
  _Atomic uint64_t fault_serial; /* UINT64_MAX if there is none */
  atomic_bool closing;
  bool stopping;

  /* The submit thread's: the last frame with a batch submitted, and the last with all of them. */
  uint64_t started, dispatched;
};

struct weft_run {
  /* The host's. */
  arena arena;
  weft_run_desc desc;
  runner *runners[WEFT_MOST_DEVICES];
  depot *depots[WEFT_MOST_DEVICES];
  uint32_t count;
  bool in_turn;                /* the runners take frames in turn; else each has a share of every frame */
  uint64_t submitted, retired; /* frames */
  int64_t index;
  host_clock clock;
  weft_error failure; /* that ended the run */
  run_stats stats;
  uv_loop_t loop;
  uv_timer_t alarm;
  uv_async_t news;
  bool has_loop;

  uv_mutex_t lock;
  LIST(run_event *) events;
  name_map event_names;
  bool events_moved, has_shared;
  double progress_at;
};

#define FOR_EACH_RUNNER(each, team)                                                                          \
  for (runner *const *at = (team)->runners, *each;                                                           \
       at < (team)->runners + (team)->count && (each = *at, true); at++)

/* Whether a runner has a part in the run's n-th frame, from 1. */
static inline bool runner_works_on(const runner *run, uint64_t number) {
  return !run->team->in_turn || (number - 1) % run->team->count == run->place;
}

static inline uint32_t slot_number(const runner *run, uint64_t serial) {
  return (uint32_t)(serial % run->desc.frames_in_flight);
}

static inline frame *frame_at(runner *run, uint64_t serial) {
  return &run->frames[slot_number(run, serial)];
}

/* Where a channel's timeline stands when the frame is through with it. */
static inline uint64_t frame_end(const frame *frame, int channel) {
  return frame->base[channel] + frame->edition->plan->batch_counts[channel];
}

/* ---- runner.c and frame.c ---- */

/* Stop, release and free it even on failure, each for all runners before the next. */
weft_status runner_create(weft_run *team, weft_device *device, weft_error *error);
void runner_stop(runner *run);
void runner_release(runner *run);
void runner_free(runner *run);
/* Starts its part of the next frame, which cannot fail. */
void runner_submit(runner *run, const weft_frame_desc *desc, gpu_resource *screen);

/* ---- groundwork.c and edition.c ---- */

/* Replaces those that are laid ahead: `shares` has a row for each graph, and in it one for each runner. */
weft_status groundwork_prepare(runner *run, weft_graph *(*shares)[WEFT_MOST_DEVICES], uint32_t count,
                               weft_error *error);
/* The whole graph's, so that all runners change editions together. */
uint64_t groundwork_key(weft_graph *graph);
groundwork *groundwork_find(const runner *run, uint64_t key);

/* Finds it among those prepared or in use, or else makes it. Release it even on failure. */
weft_status groundwork_take(runner *run, weft_graph *graph, uint64_t key, groundwork **taken,
                            weft_error *error);
void groundwork_release(runner *run, groundwork *groundwork);

/* Release it even on failure. */
weft_status edition_create(runner *run, weft_graph *graph, uint64_t key, edition **made, weft_error *error);
edition *edition_retain(edition *edition);
void edition_release(runner *run, edition *edition);

/* ---- events.c ---- */

/* Finds the graph's events in the run, and then, once nothing can fail, makes them as it declares. */
weft_status events_find(runner *run, edition *edition, weft_error *error);
void events_adopt(runner *run, const edition *edition);
void event_raise(weft_run *team, run_event *event, uint64_t value); /* under the lock */
run_event *event_find(const weft_run *team, const char *name);
/* Finds one that the host may signal. */
weft_status event_find_external(const weft_run *team, const char *name, run_event **event, weft_error *error);
/* A runner's frame signals it. Frames taken in turn may end in any order, but it rises in theirs. Under the
 * lock. */
void event_signal(const runner *run, run_event *event, uint64_t number);
void events_close(weft_run *team);

/* ---- routed.c ---- */

batch_router route_batch;
void release_batches(weft_run *team, const run_event *event); /* under the lock */

/* ---- dispatch.c and paced.c ---- */

/* A channel's batch of some frame, or the fills before it. */
typedef struct batch_place {
  frame *frame;   /* NULL if no pending frame has that timeline value */
  uint32_t batch; /* PLAN_NONE for the fills */
} batch_place;

batch_place batch_at(runner *run, int channel, uint64_t value); /* under the lock */
void batch_waits(batch_place place, uint64_t waits[CHANNEL_COUNT]);

/* What keeps a batch on the host: a step's wait for an event or, with no `wait`, for its file. */
typedef struct gate {
  const plan_step *step; /* NULL if nothing does */
  const weft_wait *wait;
} gate;

gate batch_gate(const runner *run, batch_place place);
void dispatch_batches(void *run); /* the submit thread */
void dispatch_fail(runner *run, const weft_error *error);

weft_status paced_start(runner *run, weft_error *error);

/* Does what is due, and returns the seconds until more is. */
double paced_advance(runner *run);

/* ---- watch.c ---- */

void watch_channel(void *channel); /* a watcher thread */

/* These are called under the lock. A fault waits for the frames before `serial`. */
void note_progress(runner *run);
void note_file(void *run, uint64_t serial, const weft_error *error);
void note_fault(runner *run, uint64_t serial, const weft_error *error);
void settle_frames(runner *run);
bool batch_may_run(runner *run, int channel); /* its next is submitted, and waits for nothing more */

/* ---- complete.c, stall.c and stats.c ---- */

/* Lets go of the lock until there is news or `deadline` comes. */
void await_news(weft_run *team, double deadline);
/* These fail with the reason, or if the runner is not to blame return WEFT_OK. Under the lock. */
weft_status explain_stall(runner *run, weft_error *error);
weft_status explain_orphan(runner *run, weft_error *error);
void stats_count_passes(const frame *frame);
void stats_count_frame(weft_run *team, uint64_t number);

/* ---- traced.c ---- */

bool traced_prepare(const runner *run, edition *edition);

/* The calling thread is about to raise an event. Under the lock. */
void traced_host_signal(const weft_run *team, run_event *event, uint64_t value);

/* A finished frame, whose times have been fetched. */
void traced_frame(runner *run, const frame *frame);

#endif
