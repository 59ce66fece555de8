/* An upload of whatever the host's requests have loaded for the pass since it last ran. */
#include "feed/transfers/kinds.h"

typedef struct landing_upload {
  transfer transfer;
  uint64_t target;
} landing_upload;

static weft_status open_upload(transfer *transfer, const weft_graph *graph, weft_error *error) {
  (void)error;
  ((landing_upload *)transfer)->target = landing_target(graph, transfer->pass);
  return WEFT_OK;
}

static gpu_patch patch(transfer *transfer, uint32_t slot) {
  const depot *depot = transfer->depot;
  uint64_t target = ((landing_upload *)transfer)->target;
  monitor_lock(depot->desc.monitor);
  const gpu_copy *first = landings_take(&depot->landings, target, transfer->slots[slot].serial);
  monitor_unlock(depot->desc.monitor);
  return (gpu_patch){.copies = first};
}

const transfer_ops landing_upload_ops = {
    .bytes = sizeof(landing_upload),
    .open = open_upload,
    .patch = patch,
};
