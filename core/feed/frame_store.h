/* The memory for a video's frames: staging memory that its codec can use too. */
#ifndef WEFT_FEED_FRAME_STORE_H
#define WEFT_FEED_FRAME_STORE_H

#include "feed/depot.h"
#include "media/video_memory.h"

typedef struct frame_store {
  video_store offered;
  weft_device *device;
} frame_store;

void frame_store_init(frame_store *store, const depot *depot, uint64_t frame_bytes);

/* The buffer behind one of a store's memories. */
gpu_resource *frame_store_staging(const video_memory *memory);

/* No codec may be using it. Takes a zeroed one. */
void frame_store_close(frame_store *store);

#endif
