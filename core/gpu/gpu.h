/* The GPU, with no Vulkan type showing. An object does not keep its device alive, and is destroyed only
 * when no submitted work uses it. A constructor that fails may leave a half-built object for the caller
 * to destroy, and destructors take NULL. One thread at a time may use an object, but for the lanes. */
#ifndef WEFT_GPU_GPU_H
#define WEFT_GPU_GPU_H

#include "base/frame_copier.h"
#include "base/workers.h"
#include "graph/draw.h"
#include "plan/plan.h"
#include "weft/run.h"

/* ---- Devices ---- */

/* weft_device_destroy drops the reference. */
weft_device *gpu_device_retain(weft_device *device);
const char *gpu_device_name(const weft_device *device);
bool gpu_device_validates(const weft_device *device);
gpu_identity gpu_identify(const weft_device *device);

/* Marks a hung device as lost. The caller then leaks whatever it may be using. */
void gpu_device_abandon(weft_device *device);

/* Fails if the device is lost, or once for the first validation error since the last call. */
weft_status gpu_device_check(weft_device *device, weft_error *error);

/* ---- Resources: counted, and of any kind ---- */

typedef struct gpu_resource gpu_resource;

/* One with memory of its own, which any channel may use in any way that its format allows. */
weft_status gpu_resource_create(weft_device *device, const graph_resource *declared, gpu_resource **resource,
                                weft_error *error);

typedef enum staging_kind {
  STAGING_UPLOAD,
  STAGING_UNIFORMS,
  /* Whoever has one of these writes all that will be read. They are large, so they are not zeroed. */
  STAGING_FILE,     /* for uploads */
  STAGING_DECODE,   /* likewise, and quick to read if gpu_has_cached_staging */
  STAGING_DOWNLOAD, /* as quick to read */
} staging_kind;

/* A buffer that stays mapped. The first two kinds start out as zeros. */
weft_status gpu_staging_create(weft_device *device, staging_kind kind, uint64_t bytes, gpu_resource **staging,
                               weft_error *error);
void *gpu_staging_data(const gpu_resource *staging);
bool gpu_has_cached_staging(const weft_device *device);

/* Staging memory on the device itself, which another library fills or reads between the device's copies. */
bool gpu_can_export(const weft_device *device);
weft_status gpu_exportable_create(weft_device *device, uint64_t bytes, gpu_resource **buffer,
                                  weft_error *error);
gpu_allocation gpu_exportable_allocation(const gpu_resource *buffer);

/* Opens a descriptor of that memory, which the caller owns. */
weft_status gpu_export(const gpu_resource *buffer, int *descriptor, weft_error *error);

/* For a codec whose frames are Vulkan's images. */
copier_opener gpu_open_copier;

/* Gives each device of a crossing a buffer, all in the same memory: the first one's own if `direct` and all
 * can share it, else the host's. Release them even on failure, the first one last. */
weft_status gpu_crossing_create(weft_device *const *devices, uint32_t count, uint64_t bytes, bool direct,
                                gpu_resource **buffers, weft_error *error);

/* Of a buffer that shaders may use as storage, on a device with buffer addresses. */
uint64_t gpu_buffer_address(const gpu_resource *buffer);

gpu_resource *gpu_resource_retain(gpu_resource *resource);
void gpu_resource_release(gpu_resource *resource);

/* How many times the calling thread has allocated device memory. */
uint64_t gpu_allocations(void);

/* How much of it the device holds now, for all its runs. */
uint64_t gpu_allocated_bytes(const weft_device *device);

/* ---- Heaps: a plan, and the resources that live within its frames ---- */

typedef struct gpu_heaps gpu_heaps;

/* Plans `graph` with the driver's sizes, checks that the device can run it, and allocates. */
weft_status gpu_heaps_create(weft_device *device, weft_graph *graph, const weft_plan_desc *desc,
                             weft_plan **plan, gpu_heaps **heaps, weft_error *error);
gpu_resource *gpu_heaps_resource(const gpu_heaps *heaps, uint32_t index);
void gpu_heaps_destroy(gpu_heaps *heaps);

/* ---- Pipelines ---- */

typedef struct gpu_pipeline gpu_pipeline;

/* Whether the device can run this pass: else `limit` or `unsupported`, at its line. */
weft_status gpu_check_pass(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                           weft_error *error);

/* Any thread may make a pipeline. Passes with equal keys can share a pipeline. */
uint64_t gpu_pipeline_key(const weft_device *device, const weft_graph *graph, const graph_pass *pass);
weft_status gpu_pipeline_create(weft_device *device, const weft_graph *graph, const graph_pass *pass,
                                gpu_pipeline **pipeline, weft_error *error);
bool gpu_pipeline_was_cached(const gpu_pipeline *pipeline);

/* As weft_run_pass_code, for a pass that has this pipeline. The pipeline keeps the answer, so only one thread
 * may ask. */
weft_status gpu_pipeline_code(const gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                              const weft_pass_code **code, weft_error *error);
void gpu_pipeline_destroy(gpu_pipeline *pipeline);

/* The room that one call's values for a slot take in the uniform buffer; 0 if it has none. A step's blocks
 * lie end to end, by call and then by slot. */
uint64_t gpu_block_bytes(const weft_device *device, const graph_pass *pass, const graph_call *call,
                         uint32_t slot);

/* A call whose numbers vary finds its record in the uniform buffer; or if it is indirect, its count. */
enum { GPU_DYNAMIC_BYTES = DRAW_MOST_WORDS * sizeof(uint32_t) };

/* Whether the device can make a call of the pass with these numbers. */
weft_status gpu_check_call(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                           weft_error *error);

/* ---- Timers: an interval for each step of one frame, and then one for each batch ---- */

typedef struct gpu_timer gpu_timer;

weft_status gpu_timer_create(weft_device *device, uint32_t interval_count, gpu_timer **timer,
                             weft_error *error);
void gpu_timer_destroy(gpu_timer *timer);

/* Comes before each frame. */
void gpu_timer_reset(gpu_timer *timer);

/* Fetches the times of `count` finished intervals, for gpu_timer_ms; that is negative if one was not timed.
 */
void gpu_timer_fetch(gpu_timer *timer, uint32_t first, uint32_t count);
double gpu_timer_ms(const gpu_timer *timer, uint32_t interval);

/* Ties the fetched times to the monotonic clock, for gpu_timer_start. If the driver cannot, the last of them
 * is taken to be `ended_at`. */
void gpu_timer_calibrate(gpu_timer *timer, double ended_at);
double gpu_timer_start(const gpu_timer *timer, uint32_t interval);

/* ---- Lanes: a timeline for each channel, and the queue that it runs on ---- */

typedef struct gpu_lanes gpu_lanes;

weft_status gpu_lanes_create(weft_device *device, bool one_queue, gpu_lanes **lanes, weft_error *error);
void gpu_lanes_destroy(gpu_lanes *lanes);

/* Waits at most `seconds` for a timeline to reach `value`. Any thread may call it. */
weft_status gpu_lanes_wait(const gpu_lanes *lanes, int channel, uint64_t value, double seconds, bool *reached,
                           weft_error *error);

/* ---- Screens ---- */

typedef struct gpu_screen gpu_screen;

weft_status gpu_screen_create(weft_device *device, const weft_window *window, gpu_screen **screen,
                              weft_error *error);
void gpu_screen_destroy(gpu_screen *screen);
weft_space gpu_screen_space(const gpu_screen *screen);
bool gpu_screen_has_feedback(const gpu_screen *screen);

/* Shows a kept image that no submitted work is writing. With feedback it returns as the image appears, and
 * sets *seen. A window that is hidden or being resized misses the frame, which is no failure. */
weft_status gpu_screen_present(gpu_screen *screen, gpu_resource *image, float headroom, bool *seen,
                               weft_error *error);

/* ---- Commands: batches, recorded once and submitted again and again ---- */

typedef struct gpu_commands gpu_commands;

/* What one frame slot of a plan works on. */
typedef struct gpu_frame {
  const weft_plan *plan;
  gpu_resource *const *current, *const *previous; /* for each resource */
  const gpu_pipeline *const *pipelines;           /* for each step, as are the next two */
  gpu_resource *const *staging;
  uint64_t *const *uniform_offsets; /* and then for each call */
  gpu_resource *uniforms;
  uint64_t dynamic_offset; /* in those, of GPU_DYNAMIC_BYTES for each call whose numbers vary */
  gpu_timer *timer;
  bool time_all;     /* else only the steps that notify */
  bool held;         /* only the overlays, and every barrier */
  weft_trace *trace; /* with one, each batch is timed */
} gpu_frame;

/* Whether a frame may leave a step out. Its barriers run all the same. */
static inline bool step_is_optional(const plan_step *step) {
  return step->pass->desc.once || (pass_traits_of(step->pass)->skippable && !step->pass->desc.notify);
}

/* Records each batch of the plan, on the workers' threads. */
weft_status gpu_commands_record(const gpu_lanes *lanes, const gpu_frame *frame, workers *workers,
                                gpu_commands **commands, weft_error *error);

/* Gives a new kept resource its first contents: those of `from`, resampled, or else as declared. */
typedef struct gpu_fill {
  gpu_resource *to, *from;
  const graph_resource *declared;
} gpu_fill;

bool gpu_can_resample(const gpu_resource *image);

/* Records the fills as batch 0, for the render channel. The commands keep what they read alive. */
weft_status gpu_commands_fill(const gpu_lanes *lanes, const gpu_fill *fills, uint32_t count,
                              gpu_commands **commands, weft_error *error);

void gpu_commands_destroy(gpu_commands *commands);

/* ---- Submitting ---- */

/* A copy from staging memory: `bytes` to a buffer at `at`, or a region of an image, all of it by default. */
typedef struct gpu_copy {
  const struct gpu_copy *next;
  gpu_resource *staging;
  uint64_t offset; /* in that */
  uint64_t at, bytes;
  weft_region region;
  bool ordered; /* it may overwrite what the copies before it in its list wrote */
} gpu_copy;

/* The copies that bring pages into a streamed texture. Either list may be empty. */
typedef struct gpu_pages {
  const gpu_copy *atlas, *table;
} gpu_pages;

/* The tiles of one device. */
typedef struct gpu_tiles {
  const weft_region *regions;
  uint32_t count;
  /* For the deal of a queued section: replaces them with the next, and returns false when none are left. */
  bool (*pull)(struct gpu_tiles *tiles);
} gpu_tiles;

/* What a patched step does in one frame. The kind of its pass says which member it has. All that it points to
 * must last until the submission returns, and its staging memory until the batch has ended. */
typedef union gpu_patch {
  gpu_pages pages;        /* PASS_PAGE_UPLOAD */
  const gpu_copy *copies; /* the other uploads; NULL for none */
  gpu_tiles *tiles;       /* PASS_DEAL, PASS_SEND_TILES */
} gpu_patch;

typedef struct gpu_submission {
  gpu_commands *commands;
  uint32_t batch;
  const bool *skipped; /* for each step, as is the next */
  const gpu_patch *patches;
  int channel;
  uint64_t waits[CHANNEL_COUNT]; /* timeline values, all submitted already; 0 for none */
  uint64_t signal;
  double timeout; /* for a deal that pulls, which is waited for */
} gpu_submission;

weft_status gpu_lanes_submit(const gpu_lanes *lanes, const gpu_submission *submission, weft_error *error);

#endif
