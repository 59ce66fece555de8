/* The staging memory of a plan's uploads and downloads, and the files that workers read into it and write
 * from it. A still is decoded once, when the feed is made; the rest have a buffer for each frame slot. */
#ifndef WEFT_FEED_FEED_H
#define WEFT_FEED_FEED_H

#include "base/workers.h"
#include "gpu/gpu.h"
#include "weft/picture.h"

typedef struct feed feed;
typedef struct feed_buffer feed_buffer;

/* Called on the worker's thread when a job ends; `error` is NULL if it went well. */
typedef void feed_listener(void *context, feed_buffer *buffer, const weft_error *error);

struct feed_buffer {
  worker_job job;
  feed *feed;
  const graph_pass *pass;
  weft_picture_info file; /* of an upload that has one */
  gpu_resource *staging;
  weft_plane plane;
  int64_t number; /* of the sequence's file that it holds; -1 for none */
  char *path;     /* where this frame's download goes, or NULL */
  uint64_t frame; /* these two are the user's */
  atomic_bool busy;
};

typedef struct feed_desc {
  weft_device *device;
  const weft_plan *plan;
  uint32_t slot_count;
  const feed *earlier; /* lends the stills that have not changed; may be NULL */
  workers *workers;
  feed_listener *listener;
  void *context;
  weft_trace *trace;
} feed_desc;

/* A hash that changes when any file that the graph reads does. */
uint64_t feed_stamp(const weft_graph *graph);

/* Destroy *feed even on failure, once its jobs have ended. */
weft_status feed_create(const feed_desc *desc, feed **feed, weft_error *error);
void feed_destroy(feed *feed);

/* NULL unless the step is an upload or a download. */
feed_buffer *feed_buffer_of(const feed *feed, uint32_t step, uint32_t slot);

/* The number of the file that an upload reads in the frame of this index; 0 for a still. */
int64_t feed_number(const feed_buffer *upload, int64_t index);

/* Each posts a job. */
void feed_read(feed_buffer *upload, int64_t number);
void feed_write(feed_buffer *download);

#endif
