/* An upload of what the host has written into staging memory. */
#include "feed/staging.h"
#include "feed/transfers/kinds.h"

typedef struct host_upload {
  transfer transfer;
  staging_set *staging;
} host_upload;

static weft_status open_upload(transfer *transfer, const weft_graph *graph, weft_error *error) {
  weft_plane shape = graph_view_plane(graph, transfer->pass->to);
  return staging_take(transfer, STAGING_UPLOAD, shape, &((host_upload *)transfer)->staging, error);
}

static void close_upload(transfer *transfer) {
  shelf_return(((host_upload *)transfer)->staging);
}

const transfer_ops host_upload_ops = {
    .bytes = sizeof(host_upload),
    .open = open_upload,
    .close = close_upload,
};
