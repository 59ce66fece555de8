/* A download of the bits by which shaders ask for a streamed texture's pages. The next pass uploads those. */
#include "feed/staging.h"
#include "feed/transfers/kinds.h"
#include "feed/transfers/page_upload.h"

typedef struct wanted_pages {
  transfer transfer;
  staging_set *staging;
  transfer *upload;
} wanted_pages;

static weft_status open_download(transfer *transfer, const weft_graph *graph, weft_error *error) {
  weft_plane shape = graph_view_plane(graph, transfer->pass->from);
  return staging_take(transfer, STAGING_DOWNLOAD, shape, &((wanted_pages *)transfer)->staging, error);
}

static void connect_upload(transfer *transfer, struct transfer *next) {
  ((wanted_pages *)transfer)->upload = next;
}

static void close_download(transfer *transfer) {
  shelf_return(((wanted_pages *)transfer)->staging);
}

static void end(transfer *transfer, uint32_t slot) {
  const transfer_slot *ended = &transfer->slots[slot];
  page_upload_want(((wanted_pages *)transfer)->upload, slot, ended->serial, ended->plane.data);
}

const transfer_ops wanted_pages_ops = {
    .bytes = sizeof(wanted_pages),
    .open = open_download,
    .connect = connect_upload,
    .close = close_download,
    .end = end,
};
