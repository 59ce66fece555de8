/* Loading ranges of files on Weft's threads. Any thread may call these functions. Each object keeps alive
 * what it was made from, so they may be destroyed in any order. */
#ifndef WEFT_LOAD_H
#define WEFT_LOAD_H

#include "error.h"
#include "priority.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct weft_source weft_source;
typedef struct weft_loader weft_loader;
typedef struct weft_queue weft_queue;
typedef struct weft_batch weft_batch;

/* Opens a file or, given an `entry`, that entry of a pack. */
WEFT_API weft_status weft_source_open(const char *path, const char *entry, weft_source **source,
                                      weft_error *error);
WEFT_API void weft_source_destroy(weft_source *source);
WEFT_API uint64_t weft_source_bytes(const weft_source *source);

/* The threads that queues share. A run has its own: see weft_run_loader. */
WEFT_API weft_status weft_loader_create(weft_level level, weft_loader **loader, weft_error *error);
WEFT_API void weft_loader_destroy(weft_loader *loader);

/* Among the queues of a loader the higher go first, but each priority always has one read under way. */
typedef enum weft_priority { WEFT_PRIORITY_NORMAL, WEFT_PRIORITY_HIGH, WEFT_PRIORITY_LOW } weft_priority;

typedef struct weft_queue_desc {
  weft_priority priority;
  bool serial; /* each batch starts when the one before has ended */
} weft_queue_desc;

WEFT_API weft_status weft_queue_create(weft_loader *loader, const weft_queue_desc *desc, weft_queue **queue,
                                       weft_error *error);
WEFT_API void weft_queue_destroy(weft_queue *queue);

/* Texels of one layer or slice. A width or height of 0 means all the rest. */
typedef struct weft_region {
  uint32_t x, y, width, height, layer;
} weft_region;

/* Bytes of a source, for `memory`; or on a run's queue for a `pass` of its graph, a load with no file, which
 * copies them to its buffer at `at`, or to a region of its image. */
typedef struct weft_range {
  weft_source *source;
  uint64_t offset;
  uint64_t bytes; /* default: a region's, else the rest of the source */
  void *memory;
  const char *pass;
  uint64_t at;
  weft_region region;
} weft_range;

typedef struct weft_event_value {
  const char *event;
  uint64_t value;
} weft_event_value;

typedef struct weft_batch_desc {
  const weft_range *ranges;
  uint32_t range_count;
  weft_event_value wait, signal; /* on a run's queue; it signals however it ends */
  /* Called once on a loader's thread, when the status is final and before a wait returns. It may call only
   * weft_batch_state. */
  void (*on_end)(void *context, weft_batch *batch);
  void *context;
} weft_batch_desc;

/* Starts a batch without waiting for it. On a run's queue, only the run's thread may submit. */
WEFT_API weft_status weft_queue_submit(weft_queue *queue, const weft_batch_desc *desc, weft_batch **batch,
                                       weft_error *error);

typedef enum weft_batch_status {
  WEFT_BATCH_PENDING,
  WEFT_BATCH_COMPLETE,
  WEFT_BATCH_CANCELLED,
  WEFT_BATCH_FAILED,
} weft_batch_status;

/* A failed batch also fills *error. */
WEFT_API weft_batch_status weft_batch_state(weft_batch *batch, weft_error *error);
/* Whether it has ended within `seconds`. Only then is its memory the caller's again. */
WEFT_API bool weft_batch_wait(weft_batch *batch, double seconds);
/* It ends once the reads under way have. Its memory may be partly written, but nothing reaches the GPU. */
WEFT_API void weft_batch_cancel(weft_batch *batch);
/* Cancels it if it is pending, and waits for it to end. */
WEFT_API void weft_batch_destroy(weft_batch *batch);

#endif
