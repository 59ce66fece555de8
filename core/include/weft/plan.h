/* Planning a graph: order, channels, barriers and memory. Nothing here touches a GPU. */
#ifndef WEFT_PLAN_H
#define WEFT_PLAN_H

#include "feature.h"
#include "graph.h"

typedef struct weft_plan weft_plan;

/* A pass's measured time on the GPU. */
typedef struct weft_pass_time {
  const char *name;
  weft_channel channel; /* where it ran; planning ignores this */
  double gpu_ms;
  uint32_t device; /* likewise, from 0 */
} weft_pass_time;

/* How several devices share a graph. Wherever a pass needs what another device has written, a download and an
 * upload are added. */
typedef enum weft_split {
  WEFT_SPLIT_AUTO,   /* by `device`, if any pass has one; else frames where that can be, else tiles */
  WEFT_SPLIT_FRAMES, /* each takes frames in turn */
  WEFT_SPLIT_TILES,  /* each has fixed, interleaved tiles of the passes that are `per_pixel` */
  WEFT_SPLIT_QUEUE,  /* each takes the next of those tiles whenever it is free */
  WEFT_SPLIT_PASSES, /* only by `device` */
} weft_split;

enum { WEFT_MOST_DEVICES = 16 };

typedef struct weft_plan_desc {
  bool serial;                 /* one channel, written order, full barriers, no aliasing */
  const weft_pass_time *times; /* replace the cost model's guesses */
  uint32_t time_count;
  uint32_t device_count; /* default 1; a run counts its own */
  uint32_t device;       /* whose share to plan, from 0 */
  weft_split split;
  uint32_t tile; /* pixels a side, a multiple of 16; default 32 */
} weft_plan_desc;

/* Orders the passes, drops those that nothing needs, and places memory from estimated sizes.
 * On success the caller owns *plan, which may outlive the graph. */
WEFT_API weft_status weft_plan_create(weft_graph *graph, const weft_plan_desc *desc, weft_plan **plan,
                                      weft_error *error);
WEFT_API void weft_plan_destroy(weft_plan *plan);

/* Proves, with none of the planner's logic, that three frames of the plan come out as the written order does.
 * A `device` error is a fault in Weft, and names the passes and the resource. Only reads the plan. */
WEFT_API weft_status weft_plan_check(const weft_plan *plan, weft_error *error);

typedef struct weft_names {
  const char *const *items;
  uint32_t count;
} weft_names;

typedef struct weft_indices {
  const uint32_t *items;
  uint32_t count;
} weft_indices;

/* Besides the declared passes a plan has the fills that Weft adds, of kind "clear" or "carry". */
typedef struct weft_plan_pass {
  const char *name, *kind;
  weft_origin origin;
  weft_channel channel;
  const char *reason; /* why it is on that channel, or why it was culled */
  bool culled, once;
  weft_names reads, writes; /* resources; last frame's contents of "x" are "x.previous" */
  weft_indices after;       /* the passes of this frame that it depends on */
  uint32_t batch;
  uint32_t group;           /* passes of one group follow one barrier, and may overlap */
  uint32_t barriers;        /* how many memory dependencies that barrier carries for this pass */
  double start_ms, cost_ms; /* predicted */
  bool critical;            /* on the longest chain of dependencies */
  uint32_t size[3];         /* its threads, or its targets' size; zero with no shader */
  uint64_t bytes;           /* that an upload or a download moves */
  uint32_t link;            /* from 1: the same in the passes of kind "send" and "receive" of one transfer */
  bool tiled;               /* a later pass of kind "tiles" runs it, on this device's share */
  weft_names needs;         /* the features that it needs */
} weft_plan_pass;

typedef struct weft_plan_batch {
  weft_channel channel;
  weft_indices passes;
  weft_indices waits, waits_previous; /* batches of this frame, and of the frame before */
} weft_plan_batch;

typedef struct weft_plan_resource {
  const char *name;
  weft_origin origin;
  uint64_t bytes;
  bool transient;     /* lives within a frame, in a shared heap; the others have memory of their own */
  const char *reason; /* why it is not transient */
  uint32_t heap;
  uint64_t offset;
  uint32_t first, last; /* the passes that use it first and last */
} weft_plan_resource;

typedef struct weft_plan_summary {
  uint64_t transient_bytes;     /* the shared heaps */
  uint64_t unaliased_bytes;     /* what their resources would take side by side */
  uint64_t peak_live_bytes;     /* the most of them in use at once */
  uint64_t dedicated_bytes;     /* the resources that are not transient */
  double frame_ms, critical_ms; /* predicted */
  bool stateful;                /* a frame depends on the frames before it */
  weft_split split;             /* as chosen; WEFT_SPLIT_AUTO on one device */
} weft_plan_summary;

/* The plan owns what these return. Each list runs from index 0 and ends with NULL, as it does early if
 * memory runs out. Passes come in execution order, and then the culled ones. */
WEFT_API const weft_plan_summary *weft_plan_summarize(const weft_plan *plan);
WEFT_API const weft_plan_pass *weft_plan_pass_at(weft_plan *plan, uint32_t index);
WEFT_API const weft_plan_batch *weft_plan_batch_at(weft_plan *plan, uint32_t index);
WEFT_API const weft_plan_resource *weft_plan_resource_at(weft_plan *plan, uint32_t index);

/* What a device must have to run the plan's passes. */
WEFT_API void weft_plan_needs(const weft_plan *plan, weft_features *needs);

/* Work that the graph wastes: `culled`, `overwritten`, `unused` and `ping-pong`. At most 200. */
WEFT_API const weft_error *weft_plan_warning_at(weft_plan *plan, uint32_t index);

#endif
