/* Running graphs on a GPU. Weft never calls back: the host submits frames while weft_run_ready is true,
 * and takes what has finished from weft_run_next. */
#ifndef WEFT_RUN_H
#define WEFT_RUN_H

#include "pace.h"
#include "picture.h"
#include "plan.h"

typedef struct weft_device weft_device;
typedef struct weft_run weft_run;

/* ---- Devices ---- */

typedef struct weft_device_info {
  char name[256];
  char driver[256];
  const char *type;    /* "discrete", "integrated", "virtual", "cpu" or "other" */
  const char *missing; /* what it lacks to run Weft; NULL if nothing */
  uint64_t memory_bytes;
  uint32_t queues; /* the hardware queues that the four channels get: 1 to 4 */
  uint32_t max_image_size;
  bool best;           /* the one chosen by default */
  uint32_t peer_group; /* the lowest index among the devices that the driver groups with it */
} weft_device_info;

/* Describes device `index` of those present, and sets *count to how many there are. */
WEFT_API weft_status weft_device_describe(uint32_t index, weft_device_info *info, uint32_t *count,
                                          weft_error *error);

typedef struct weft_device_desc {
  bool has_index; /* else the best device present */
  uint32_t index;
  bool validate; /* Vulkan validation with synchronization checks; an error from it fails the run */
  bool presents; /* its runs may have windows */
  weft_level queue_levels[WEFT_CHANNEL_DOWNLOAD]; /* for each channel, from render */
} weft_device_desc;

/* Runs on any threads may share a device, and each keeps it alive. */
WEFT_API weft_status weft_device_create(const weft_device_desc *desc, weft_device **device,
                                        weft_error *error);
WEFT_API void weft_device_destroy(weft_device *device);

/* The priority that the driver has granted a channel's queue. */
WEFT_API weft_level weft_device_queue_level(const weft_device *device, weft_channel channel);

/* True once it has hung or been lost. Its runs then fail; make a new device. */
WEFT_API bool weft_device_lost(const weft_device *device);

/* ---- Runs ---- */

/* The threads that submit and watch batches, record commands, read and write files, and make pipelines. */
typedef struct weft_levels {
  weft_level submit, record, io, compile;
} weft_levels;

/* It must outlive the run, and Xlib must be set up for threads. */
typedef struct weft_window {
  void *x11_display;
  unsigned long x11_window;
} weft_window;

typedef struct weft_run_desc {
  weft_plan_desc plan;       /* `serial` also means one frame in flight */
  uint32_t frames_in_flight; /* default 3, at most 16 */
  double fps;                /* weft_time is the frame's index over this; default 60 */
  double timeout;            /* seconds without progress after which the run fails; default 30 */
  bool shuffle;              /* interleave the channels in a random order that the plan allows */
  uint64_t seed;
  bool timing; /* measure every pass on the GPU, not only those that notify */
  weft_levels levels;
  double refresh;     /* above 0, frames are paced to a display with this many refreshes a second */
  weft_window window; /* that display; with none it is virtual */
  weft_trace *trace;  /* it gets each batch, and with `timing` each pass */
  int32_t lookahead;  /* frames of each file that are read ahead: default 10; negative for none */
  /* More devices, to share the work as `plan` says. The run's own is the first, and has the display. */
  weft_device *const *others;
  uint32_t other_count;
  bool through_host;    /* transfers go through host memory, even where the devices could share their own */
  weft_decoder decoder; /* of videos */
  /* A frame that would give a warning fails instead, and videos are decoded in software by default. */
  bool strict;
} weft_run_desc;

WEFT_API weft_status weft_run_create(weft_device *device, const weft_run_desc *desc, weft_run **run,
                                     weft_error *error);

/* The macro tells the library how long the host's struct is, as those of graph.h do. */
WEFT_API weft_status weft_run_create_sized(weft_device *device, const weft_run_desc *desc, weft_run **run,
                                           weft_error *error, size_t desc_bytes);
#define weft_run_create(...) weft_run_create_sized(__VA_ARGS__, sizeof(weft_run_desc))

/* Drops frames that have not started, and waits for the rest. At the timeout, a hung device or a thread that
 * is stuck in a file is abandoned instead, with the memory that it may be using. */
WEFT_API void weft_run_destroy(weft_run *run);

/* Makes `graph` the one that the next frames run. Pipelines are found again by content, and kept resources
 * and events by name; if only bound numbers differ, nothing is compiled, allocated or recorded. On failure
 * the run goes on with the graph that it had. Handles given to a run are those of its latest graph. */
WEFT_API weft_status weft_run_load(weft_run *run, weft_graph *graph, weft_error *error);

/* Makes ready the plans, memory and pipelines of graphs that may be loaded later, in place of any from an
 * earlier call. Loading one of them then only records commands and resizes what is kept. */
WEFT_API weft_status weft_run_prepare(weft_run *run, weft_graph *const *graphs, uint32_t count,
                                      weft_error *error);

/* Whether loading `graph` would wait for no compiler. If it would, its shaders and pipelines are compiled in
 * the background: ask again later, and until the answer is true do nothing with the graph but destroy it.
 * Asking about another graph drops what is left of that work. */
WEFT_API bool weft_run_precompile(weft_run *run, weft_graph *graph);

/* A device's plan of the latest graph, with the driver's sizes; NULL past the last. Valid until the next
 * load. */
WEFT_API weft_plan *weft_run_plan(weft_run *run, uint32_t device);

/* Whether another frame may be prepared and submitted. If not, take completions until it may. */
WEFT_API bool weft_run_ready(const weft_run *run);

/* How many submitted frames weft_run_next has yet to report. */
WEFT_API uint32_t weft_run_pending(const weft_run *run);

/* Sets a paced run's rate from the next frame on; at first it is the descriptor's `fps`. */
WEFT_API void weft_run_set_rate(weft_run *run, weft_rate rate);

/* What a frame's `screen` holds: sRGB, or where the window can show HDR, PQ or linear light in which 1 is 80
 * nits. */
WEFT_API weft_space weft_run_screen_space(const weft_run *run);

typedef struct weft_clock {
  double time, delta;
} weft_clock;

/* The next frame's weft_time and weft_delta. Paced, the time keeps up with the display. */
WEFT_API weft_clock weft_run_clock(const weft_run *run);

/* Sets the next frame's index, which otherwise counts from 0, and its time to go with that. */
WEFT_API void weft_run_seek(weft_run *run, int64_t index);

/* Sets a variable from the next frame on. It must have as many numbers as each uniform it is bound to, and
 * suit each draw that takes it. */
WEFT_API weft_status weft_run_set(weft_run *run, weft_variable variable, const double *numbers,
                                  uint32_t count, weft_error *error);

/* The mapped staging memory that `upload` reads in the next frame: write all of it, and read none.
 * The run must be ready. An upload that runs `once` runs again in each frame for which this is called. */
WEFT_API weft_status weft_run_input(weft_run *run, weft_pass upload, weft_plane *plane, weft_error *error);

/* Has an upload from a file, and those that share its reading, take `index` in place of the next frame's own.
 * It does nothing to one that is culled. The run must be ready. */
WEFT_API weft_status weft_run_pick(weft_run *run, weft_pass upload, int64_t index, weft_error *error);

/* Has a worker thread write the next frame's `download` to a file, as weft_picture_write does, tagged as
 * holding `space`. A KTX2 or a DDS gets all that is downloaded, and says whether that is a cube or a volume.
 * The frame is finished when the file is. The run must be ready. */
WEFT_API weft_status weft_run_save(weft_run *run, weft_pass download, const char *path, weft_space space,
                                   weft_error *error);

/* The same, as weft_picture_write_as does. It copies `desc`. */
WEFT_API weft_status weft_run_save_as(weft_run *run, weft_pass download, const char *path, weft_space space,
                                      const weft_picture_desc *desc, weft_error *error);

typedef struct weft_frame_desc {
  bool skip_outputs; /* leave out the downloads that neither notify nor are saved */
  bool hold; /* run only the overlays, and leave the index and time; a plan's first frame runs whole */
  double present_at;    /* paced: when to show it, in seconds since the run was made; 0 follows the rate */
  weft_resource screen; /* with a window: the kept image to show, in weft_run_screen_space, written on the
                           render channel */
  float mouse[4];       /* weft_mouse */
  float headroom;       /* weft_headroom: the display's peak over its SDR white; default 1 */
} weft_frame_desc;

/* Starts a frame without waiting for it. The run must be ready. `desc` may be NULL. */
WEFT_API weft_status weft_run_submit(weft_run *run, const weft_frame_desc *desc, weft_error *error);

typedef enum weft_completion_kind {
  WEFT_COMPLETION_NONE,  /* the time ran out, or no frame is pending */
  WEFT_COMPLETION_PASS,  /* a pass with `notify` has run */
  WEFT_COMPLETION_EVENT, /* a pass has signalled some event */
  WEFT_COMPLETION_FRAME, /* a frame is finished and, if paced, shown; all its passes have been reported */
} weft_completion_kind;

typedef struct weft_completion {
  weft_completion_kind kind;
  int64_t frame;        /* the index */
  weft_pass pass;       /* in the graph that this frame was submitted with */
  double gpu_ms;        /* of the pass */
  weft_plane contents;  /* of a download, in place; valid until the next call */
  weft_showing showing; /* of a paced frame, whose gpu_ms runs from its start to its end */
} weft_completion;

/* Takes the next completion, in frame order, waiting at most `seconds` for one (negative: no limit but the
 * run's timeout). Submitted frames go on however long the host takes between calls. A failure here ends
 * the run: every later frame call returns it again. */
WEFT_API weft_status weft_run_next(weft_run *run, double seconds, weft_completion *completion,
                                   weft_error *error);

/* Adds a frame to the writer of its video. It follows the weft_run_next that has reported a pass of
 * weft_graph_encode, whose completion has no contents. */
WEFT_API weft_status weft_run_encode(weft_run *run, weft_video_writer *writer, weft_error *error);

/* The failure that has ended the run, or NULL. */
WEFT_API const weft_error *weft_run_failure(const weft_run *run);

/* The warnings that its frames have given so far, from index 0, and then NULL: `damaged`, once for each file.
 * A frame has given its own by the time that it is reported. The run owns them. */
WEFT_API const weft_error *weft_run_warning(const weft_run *run, uint32_t index);

/* Takes completions, and drops them, until no frame is pending. */
WEFT_API weft_status weft_run_finish(weft_run *run, weft_error *error);

/* The contents of `download`, in place, as of the last finished frame; the handle is of that frame's graph.
 * Valid until the next weft_run_submit, weft_run_next or weft_run_finish. */
WEFT_API weft_status weft_run_output(weft_run *run, weft_pass download, weft_plane *plane, weft_error *error);

/* Raises an external event to `value`; lowering it is an error. Any thread may call these two. */
WEFT_API weft_status weft_run_signal(weft_run *run, const char *event, uint64_t value, weft_error *error);
WEFT_API weft_status weft_run_event_value(weft_run *run, const char *event, uint64_t *value,
                                          weft_error *error);

/* The run owns it. Its queues can load for the run's passes, and wait for and signal its events. A batch
 * reaches the GPU when a frame that was pending or later submitted runs the pass, and its end is reported as
 * WEFT_COMPLETION_EVENT. Destroying the run cancels them. */
WEFT_API weft_loader *weft_run_loader(weft_run *run);

typedef struct weft_spread {
  double median, p99;
} weft_spread;

/* The spreads cover the last 4,096 frames. */
typedef struct weft_stats {
  const char *device;
  uint64_t frames;
  weft_spread frame_ms;    /* from a frame's submission, or the end of the one before if later, to its end */
  weft_spread cpu_ms;      /* preparing and submitting a frame, on the host's thread and Weft's */
  uint64_t pipelines;      /* created so far */
  uint64_t allocations;    /* of GPU memory, so far */
  uint64_t missed, uneven; /* paced frames */
  weft_levels levels;      /* as the system reports them */
  uint64_t pipeline_compiles; /* the pipelines that were not in the disk cache */
} weft_stats;

/* The run owns what these return, until its next call. The passes are those of the latest graph, in
 * execution order from index 0 and device by device, then NULL; gpu_ms is a mean, or negative if never
 * measured. */
WEFT_API const weft_stats *weft_run_stats(weft_run *run);
WEFT_API const weft_pass_time *weft_run_pass_time(weft_run *run, uint32_t index);

/* A statistic of the driver's, under its own name. */
typedef struct weft_figure {
  const char *name;
  double value;
} weft_figure;

/* A piece of machine code: mostly one for each stage, but a driver may merge stages or make several of one.
 */
typedef struct weft_executable {
  const char *name;
  uint32_t subgroup_size;
  const weft_figure *figures;
  uint32_t figure_count;
} weft_executable;

/* What the driver's compiler has made of a pass. A number is negative if the driver does not tell it. */
typedef struct weft_pass_code {
  double registers, scratch_bytes; /* the most among its executables */
  double spills;                   /* their sum */
  double occupancy;         /* the fewest subgroups that can run at once on one SIMD or multiprocessor */
  bool occupancy_estimated; /* it is the most that the registers allow, since the driver does not tell */
  const weft_executable *executables;
  uint32_t executable_count;
} weft_pass_code;

/* For the pass at that index. *code is NULL if it has no shader, or the driver tells nothing. The first call
 * for a pipeline compiles it again, so that no run pays for figures that nobody reads. */
WEFT_API weft_status weft_run_pass_code(weft_run *run, uint32_t index, const weft_pass_code **code,
                                        weft_error *error);

/* The videos among those passes, as weft_run_pass_time lists them. An input is listed once a frame of it has
 * been decoded. */
WEFT_API const weft_video_stream *weft_run_video_stream(weft_run *run, uint32_t index);

#endif
