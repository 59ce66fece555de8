/* A plan's uploads and downloads: for each, in each frame slot, its staging memory and what it waits for. */
#ifndef WEFT_FEED_FEED_H
#define WEFT_FEED_FEED_H

#include "feed/depot.h"

typedef struct feed feed;

typedef struct feed_buffer {
  worker_job job;
  depot *depot;
  const graph_pass *pass;
  shelved *item; /* its stream, its tiles, or its staging memory */
  shelved *link, *dealer;
  uint32_t slot;
  gpu_resource *staging; /* NULL if patches bring their own */
  weft_plane plane;
  struct feed_buffer *tiles_upload; /* that this download asks for */
  uint64_t target;                  /* of a landing */
  char *path;                       /* where this frame's download is saved, or NULL */

  /* Under the lock. */
  uint64_t serial; /* 0 if the frame leaves the pass out */
  const gpu_patch *patch;
  const atomic_bool *gate; /* the upload waits while this is set */
  atomic_bool busy;        /* with tiles, or with its save */
} feed_buffer;

/* A hash that changes when any file that the graph reads does. */
uint64_t feed_stamp(const weft_graph *graph);

/* Destroy *feed even on failure, once its saves have ended. */
weft_status feed_create(depot *depot, const weft_plan *plan, feed **feed, weft_error *error);
void feed_destroy(feed *feed);

static inline bool pass_is_fed(const graph_pass *pass) {
  return pass_is_with_host(pass) || pass_is_patched(pass);
}

/* NULL unless the step's pass is fed. */
feed_buffer *feed_buffer_of(const feed *feed, uint32_t step, uint32_t slot);

/* A hash of what an upload reads from its file in the frame of this index; 0 if that is not known ahead. */
uint64_t feed_contents(const feed_buffer *upload, int64_t index);

/* A frame's calls, in order: as it is prepared, as its batch is submitted, and when that has ended. The first
 * and the last are made under the lock. */
void feed_begin(feed_buffer *buffer, int64_t index, uint64_t settled);
const gpu_patch *feed_patches(feed_buffer *buffer);
void feed_end(feed_buffer *buffer);

/* Takes NULL. Any thread may call it. */
bool feed_is_waiting(const feed_buffer *buffer);

#endif
