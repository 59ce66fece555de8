#include "feed/transfers/page_upload.h"

#include "feed/atlas.h"
#include "feed/transfers/kinds.h"

typedef struct page_upload {
  transfer transfer;
  atlas *atlas;
  /* An upload that is awaited waits from its frame's start until the pages which that frame wants have come.
   * Any other takes those that have come so far. */
  atomic_bool waiting[MOST_SLOTS];
} page_upload;

static uint64_t stamp(const weft_graph *graph, const graph_pass *pass) {
  (void)graph;
  return file_stamp_at(pass->file);
}

static weft_status open_upload(transfer *transfer, const weft_graph *graph, weft_error *error) {
  const graph_pass *pass = transfer->pass;
  return atlas_take(transfer->depot, graph, pass, stamp(graph, pass), &((page_upload *)transfer)->atlas,
                    error);
}

static void close_upload(transfer *transfer) {
  shelf_return(((page_upload *)transfer)->atlas);
}

static void begin(transfer *transfer, const transfer_frame *frame) {
  ((page_upload *)transfer)->waiting[frame->slot] = transfer->pass->awaited;
}

void page_upload_want(transfer *transfer, uint32_t slot, uint64_t serial, const uint32_t *wanted) {
  page_upload *upload = (page_upload *)transfer;
  atlas_want(upload->atlas, wanted, serial, transfer->pass->awaited ? &upload->waiting[slot] : NULL);
}

static bool is_waiting(const transfer *transfer, uint32_t slot) {
  return ((const page_upload *)transfer)->waiting[slot];
}

static gpu_patch patch(transfer *transfer, uint32_t slot) {
  monitor *monitor = transfer->depot->desc.monitor;
  monitor_lock(monitor);
  gpu_pages pages = atlas_begin_upload(((page_upload *)transfer)->atlas, &transfer->slots[slot]);
  monitor_unlock(monitor);
  return (gpu_patch){.pages = pages};
}

static void end(transfer *transfer, uint32_t slot) {
  atlas_end_upload(((page_upload *)transfer)->atlas, &transfer->slots[slot]);
}

const transfer_ops page_upload_ops = {
    .bytes = sizeof(page_upload),
    .stamp = stamp,
    .open = open_upload,
    .close = close_upload,
    .begin = begin,
    .is_waiting = is_waiting,
    .patch = patch,
    .end = end,
};
