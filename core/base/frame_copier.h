/* Copying the planes of a hardware codec's frame to or from memory that a device has exported. The video
 * module asks for it, and for frames that are Vulkan's images a module of gpu/ does it. */
#ifndef WEFT_BASE_FRAME_COPIER_H
#define WEFT_BASE_FRAME_COPIER_H

#include "base/gpu_identity.h"

struct AVBufferRef;
struct AVFrame;

/* What an API has made of that memory: its handle, and a buffer or an address. Zeroed, it is none. */
typedef struct imported_memory {
  uint64_t handle, buffer;
} imported_memory;

/* Where one plane lies in it. */
typedef struct plane_place {
  uint64_t offset;
  uint32_t stride, sample_bytes, width, height;
} plane_place;

typedef struct frame_copy {
  struct AVFrame *frame;
  imported_memory memory;
  bool to_frame;
  const void *header; /* else this is written to the start of the memory */
  uint32_t header_bytes;
  int plane_count;
  plane_place planes[4];
} frame_copy;

/* The first member of each API's own type. One thread at a time may use it. The results are FFmpeg's. */
typedef struct frame_copier {
  struct AVBufferRef *device; /* FFmpeg's, which the frames are on */
  /* Takes the descriptor, even on failure. Forget *memory even then. */
  int (*import)(struct frame_copier *copier, int descriptor, gpu_allocation allocation,
                imported_memory *memory);
  void (*forget)(struct frame_copier *copier, imported_memory memory);
  /* Returns when the copy has ended. */
  int (*copy)(struct frame_copier *copier, const frame_copy *copy);
  void (*close)(struct frame_copier *copier);
} frame_copier;

/* Opens one on this GPU, or returns NULL. */
typedef frame_copier *copier_opener(const gpu_identity *gpu);

/* Returns the result of `call` from the enclosing function if it is one of FFmpeg's failures. */
#define AV_TRY(call)                                                                                         \
  do {                                                                                                       \
    int result_of_call = (call);                                                                             \
    if (result_of_call < 0)                                                                                  \
      return result_of_call;                                                                                 \
  } while (0)

#endif
