#include "feed/frame_store.h"

#include <stdlib.h>

typedef struct stored_frame {
  video_memory memory;
  gpu_resource *staging;
} stored_frame;

gpu_resource *frame_store_staging(const video_memory *memory) {
  return ((const stored_frame *)memory)->staging;
}

static int open_descriptor(const video_memory *memory) {
  int descriptor;
  return gpu_export(frame_store_staging(memory), &descriptor, NULL) == WEFT_OK ? descriptor : -1;
}

static void destroy_frame(stored_frame *frame) {
  gpu_resource_release(frame->staging);
  free(frame);
}

static weft_status allocate(const frame_store *store, bool on_gpu, stored_frame *frame) {
  uint64_t bytes = store->offered.frame_bytes;
  if (on_gpu) {
    TRY(gpu_exportable_create(store->device, bytes, &frame->staging, NULL));
    frame->memory.allocation = gpu_exportable_allocation(frame->staging);
    frame->memory.open_descriptor = open_descriptor;
  } else {
    TRY(gpu_staging_create(store->device, STAGING_DECODE, bytes, &frame->staging, NULL));
    frame->memory.data = gpu_staging_data(frame->staging);
  }
  return WEFT_OK;
}

static video_memory *add(video_store *offered, bool on_gpu) {
  stored_frame *frame = calloc(1, sizeof *frame);
  if (!frame)
    return NULL;
  if (allocate((frame_store *)offered, on_gpu, frame) != WEFT_OK) {
    destroy_frame(frame);
    return NULL;
  }
  video_memory *memory = &frame->memory;
  memory->is_taken = true;
  memory->next = offered->memories;
  while (!atomic_compare_exchange_weak(&offered->memories, &memory->next, memory))
    continue;
  return memory;
}

void frame_store_init(frame_store *store, const depot *depot, uint64_t frame_bytes) {
  weft_device *device = depot->device;
  *store = (frame_store){.offered = {.frame_bytes = frame_bytes,
                                     .gpu = gpu_identify(device),
                                     .shares_gpu = !depot->desc.through_host && gpu_can_export(device),
                                     .is_quick_read = gpu_has_cached_staging(device),
                                     .add = add,
                                     .open_copier = gpu_open_copier},
                         .device = device};
}

void frame_store_close(frame_store *store) {
  while (store->offered.memories) {
    video_memory *first = store->offered.memories;
    store->offered.memories = first->next;
    destroy_frame((stored_frame *)first);
  }
}
