/* Handing each call to the transfer's kind, if that has the operation and the frame has not skipped it. */
#include "feed/transfers/ops.h"

static bool takes_part(const transfer *transfer, uint32_t slot) {
  return transfer->slots[slot].serial != 0;
}

gpu_resource *transfer_staging(const transfer *transfer, uint32_t slot) {
  return transfer->slots[slot].staging;
}

weft_plane transfer_plane(const transfer *transfer, uint32_t slot) {
  return transfer->slots[slot].plane;
}

uint64_t transfer_contents(const transfer *transfer, int64_t index) {
  return transfer->ops->contents ? transfer->ops->contents(transfer, index) : 0;
}

bool transfer_is_constant(const transfer *transfer) {
  return transfer->ops->is_constant && transfer->ops->is_constant(transfer);
}

const video_route *transfer_route(const transfer *transfer, const char **file) {
  return transfer->ops->route ? transfer->ops->route(transfer, file) : NULL;
}

void transfer_decide(const transfer *transfer, uint32_t slot, bool skip_outputs, bool *skipped) {
  if (transfer->ops->decide)
    transfer->ops->decide(transfer, slot, skip_outputs, skipped);
}

void transfer_begin(transfer *transfer, const transfer_frame *frame) {
  transfer->slots[frame->slot].serial = frame->serial;
  if (transfer->ops->begin)
    transfer->ops->begin(transfer, frame);
}

void transfer_skip(transfer *transfer, uint32_t slot) {
  transfer->slots[slot].serial = 0;
}

bool transfer_is_waiting(const transfer *transfer, uint32_t slot) {
  return transfer->ops->is_waiting && takes_part(transfer, slot) && transfer->ops->is_waiting(transfer, slot);
}

weft_status transfer_explain_wait(const transfer *transfer, weft_error *error) {
  const graph_pass *pass = transfer->pass;
  if (!pass_traits_of(pass)->reads_file)
    return WEFT_OK;
  return fail(error, WEFT_TIMEOUT, pass->desc.origin, "pass \"%s\" has waited %g s for a file of \"%s\"",
              pass->desc.name, monitor_timeout(transfer->depot->desc.monitor), pass->file);
}

gpu_patch transfer_patch(transfer *transfer, uint32_t slot) {
  return transfer->ops->patch && takes_part(transfer, slot) ? transfer->ops->patch(transfer, slot)
                                                            : (gpu_patch){0};
}

void transfer_end(transfer *transfer, uint32_t slot) {
  if (transfer->ops->end && takes_part(transfer, slot))
    transfer->ops->end(transfer, slot);
}

bool transfer_is_busy(const transfer *transfer, uint32_t slot) {
  return transfer->ops->is_busy && transfer->ops->is_busy(transfer, slot);
}
