/* How each kind of pass is recorded. For this room alone. */
#ifndef WEFT_GPU_PASS_KINDS_H
#define WEFT_GPU_PASS_KINDS_H

#include "gpu/record.h"

/* Records into the recorder's open buffer. Only a patched step has a `patch`. */
typedef weft_status step_recorder(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                                  weft_error *error);

/* A batch that is being submitted. */
typedef struct submitter {
  const gpu_lanes *lanes;
  const gpu_submission *submission;
  VkSubmitInfo2 info; /* what has been gathered, and not yet sent to the queue */
} submitter;

/* Records the buffer of a patched step, which the caller then adds to the submission. */
typedef weft_status late_recorder(submitter *submitter, const segment *late, weft_error *error);

typedef struct pass_recording {
  step_recorder *record;      /* NULL if it has no commands */
  late_recorder *record_late; /* if it is patched */
  bool delegated;             /* another step records it, so it has no label and no times */
} pass_recording;

extern const pass_recording PASS_RECORDINGS[PASS_KIND_COUNT];

step_recorder record_dispatch, record_render, record_deal;
step_recorder record_copy_pass, record_scale_pass, record_resolve_pass, record_mips_pass, record_clear_pass;
step_recorder record_upload, record_download, record_patched_upload, record_page_upload;
step_recorder record_send_tiles;
late_recorder record_late_once, record_late_deal;

/* Records a patched step's buffer afresh. `stamps` is as for record_step. */
weft_status submitter_record(const submitter *submitter, const segment *late, int stamps, weft_error *error);
void submitter_add(submitter *submitter, VkCommandBuffer buffer);

/* Sends what has been gathered to the queue, and starts again with no waits and no buffers. */
weft_status submitter_flush(submitter *submitter, VkFence fence, weft_error *error);

#endif
