/* A transfer is the host's side of a pass that moves data or deals tiles: its staging memory, what it waits
 * for, and what follows it. Each kind has a file in transfers/. */
#ifndef WEFT_FEED_TRANSFER_H
#define WEFT_FEED_TRANSFER_H

#include "gpu/gpu.h"
#include "media/video.h"

typedef struct transfer transfer;

typedef struct transfer_frame {
  uint64_t serial;  /* from 1, among its device's frames */
  uint32_t slot;    /* which is the frame's own until the host has been told of its end */
  int64_t index;    /* which picks the frame of a file */
  uint64_t settled; /* the serial of the last frame that the GPU is through with */
} transfer_frame;

/* NULL unless the pass copies through one buffer in this slot. */
gpu_resource *transfer_staging(const transfer *transfer, uint32_t slot);

/* That buffer's memory, for the kinds whose contents the host reads or writes. */
weft_plane transfer_plane(const transfer *transfer, uint32_t slot);

/* A hash of what it reads from its file in the frame of this index; 0 if that is not known ahead. */
uint64_t transfer_contents(const transfer *transfer, int64_t index);

/* Whether that is known, and the same in every frame. */
bool transfer_is_constant(const transfer *transfer);

/* How the frames of its video travel, and its file; NULL if it has none, or none yet. Under the lock. */
const video_route *transfer_route(const transfer *transfer, const char **file);

/* ---- A frame's calls, in order ---- */

/* The host's thread prepares the frame, without the lock. The transfer may overrule *skipped. */
void transfer_decide(const transfer *transfer, uint32_t slot, bool skip_outputs, bool *skipped);

/* It then calls one of these, under the lock. */
void transfer_begin(transfer *transfer, const transfer_frame *frame);
void transfer_skip(transfer *transfer, uint32_t slot);

/* Whether its batch must stay on the host for now. Any thread may ask, without the lock. */
bool transfer_is_waiting(const transfer *transfer, uint32_t slot);

/* It has waited too long. Fails with `timeout`, or returns WEFT_OK if another device is to blame. */
weft_status transfer_explain_wait(const transfer *transfer, weft_error *error);

/* The submit thread is about to submit its batch, without the lock. Gives what is to be recorded then. */
gpu_patch transfer_patch(transfer *transfer, uint32_t slot);

/* Its batch has finished on the GPU. Under the lock. */
void transfer_end(transfer *transfer, uint32_t slot);

/* Whether a worker still uses the slot after that. Any thread may ask. */
bool transfer_is_busy(const transfer *transfer, uint32_t slot);

#endif
