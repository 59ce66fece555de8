/* The memory that the video module puts frames in, and takes them from. The caller makes and owns it. */
#ifndef WEFT_MEDIA_VIDEO_MEMORY_H
#define WEFT_MEDIA_VIDEO_MEMORY_H

#include "base/frame_copier.h"

#include <stdatomic.h>

/* Room for one frame. */
typedef struct video_memory {
  uint8_t *data; /* NULL if it is the GPU's own; then the next two serve */
  gpu_allocation allocation;
  int (*open_descriptor)(const struct video_memory *memory); /* negative if it fails */
  atomic_bool is_taken;
  struct video_memory *next;
} video_memory;

/* It grows until a decoder has all the frames that it holds at once, and never shrinks. */
typedef struct video_store {
  uint64_t frame_bytes;
  gpu_identity gpu;
  bool shares_gpu;    /* it can make memory of the GPU's own */
  bool is_quick_read; /* its memory on the host is cached, so a decoder may predict from frames there */
  /* Makes memory that is taken already, and lists it. NULL if there is no more. Any thread may call it. */
  video_memory *(*add)(struct video_store *store, bool on_gpu);
  copier_opener *open_copier; /* for frames that are Vulkan's images */
  _Atomic(video_memory *) memories;
} video_store;

#endif
