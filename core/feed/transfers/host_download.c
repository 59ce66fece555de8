#include "feed/transfers/host_download.h"

#include "base/clock.h"
#include "feed/staging.h"
#include "feed/transfers/kinds.h"
#include "media/containers/write.h"
#include "media/picture_desc.h"

#include <string.h>

typedef struct save {
  worker_job job;
  const transfer *transfer;
  uint32_t slot;
  char *path; /* NULL unless the slot's frame is to be saved */
  weft_picture_desc desc;
  arena arena;      /* holds those two */
  atomic_bool busy; /* from the frame's start until its file is written */
} save;

typedef struct host_download {
  transfer transfer;
  staging_set *staging;
  const weft_graph *graph;
  save saves[MOST_SLOTS];
} host_download;

/* All that has come of an image. Its mips are moved up, over any gaps that staging memory has between them.
 */
static weft_container gather_texture(const host_download *download, const weft_plane *plane,
                                     const weft_picture_desc *desc) {
  weft_view view = download->transfer.pass->from;
  const graph_resource *image = graph_viewed(download->graph, view);
  weft_container whole = container_of_plane(plane, desc);
  whole.slices = image->volume ? plane->layers : 0;
  whole.layers = view.layers;
  whole.mips = view.mips;
  whole.cube = image->cube && view.layer % 6 == 0 && view.layers % 6 == 0;
  for (uint32_t i = 1; i < whole.mips; i++) {
    weft_plane mip = weft_container_mip(&whole, i);
    memmove(mip.data, (char *)plane->data + graph_view_bytes(download->graph, view, i), mip.bytes);
  }
  return whole;
}

static weft_status write_contents(const save *save, const weft_plane *plane, weft_error *error) {
  if (!plane->width || !is_container_name(save->path))
    return weft_picture_write_as(save->path, plane, &save->desc, error);
  weft_container whole = gather_texture((const host_download *)save->transfer, plane, &save->desc);
  return weft_container_write(save->path, &whole, &save->desc, error);
}

static void write_file(worker_job *job) {
  save *save = (struct save *)job;
  const weft_pass_desc *pass = &save->transfer->pass->desc;
  const transfer_slot *slot = &save->transfer->slots[save->slot];
  depot *depot = save->transfer->depot;
  weft_error error;
  double start = clock_seconds();
  weft_status status = write_contents(save, &slot->plane, &error);
  arena_free(&save->arena);
  monitor_lock(depot->desc.monitor);
  depot_trace(depot, "save", pass->name, start);
  depot->saved_at[save->slot] = clock_seconds();
  save->path = NULL;
  save->busy = false;
  if (status == WEFT_OK)
    monitor_announce(depot->desc.monitor);
  else
    depot_fail(depot, slot->serial, &error, pass->origin);
  monitor_unlock(depot->desc.monitor);
}

weft_status host_download_save(transfer *transfer, uint32_t slot, const char *path, weft_space space,
                               const weft_picture_desc *desc, weft_error *error) {
  save *save = &((host_download *)transfer)->saves[slot];
  transfer->slots[slot].plane.space = space;
  arena_free(&save->arena);
  save->desc = picture_desc_copy(&save->arena, desc);
  save->path = save->arena.failed ? NULL : arena_text(&save->arena, path);
  return save->path ? WEFT_OK : fail_memory(error);
}

static weft_status open_download(transfer *transfer, const weft_graph *graph, weft_error *error) {
  host_download *download = (host_download *)transfer;
  for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
    download->saves[slot] = (save){.job.work = write_file, .transfer = transfer, .slot = slot};
  download->graph = graph;
  weft_view view = transfer->pass->from;
  weft_plane shape = graph_view_plane(graph, view);
  shape.bytes = graph_view_bytes(graph, view, view.mips);
  return staging_take(transfer, STAGING_DOWNLOAD, shape, &download->staging, error);
}

static void close_download(transfer *transfer) {
  host_download *download = (host_download *)transfer;
  for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
    arena_free(&download->saves[slot].arena);
  shelf_return(download->staging);
}

/* One that is saved always runs. One that notifies is no output, and is left as `once` has decided. */
static void decide(const transfer *transfer, uint32_t slot, bool skip_outputs, bool *skipped) {
  if (((const host_download *)transfer)->saves[slot].path)
    *skipped = false;
  else if (!transfer->pass->desc.notify)
    *skipped = skip_outputs;
}

static void begin(transfer *transfer, const transfer_frame *frame) {
  save *save = &((host_download *)transfer)->saves[frame->slot];
  save->busy = save->path != NULL;
}

static void end(transfer *transfer, uint32_t slot) {
  save *save = &((host_download *)transfer)->saves[slot];
  if (save->path)
    workers_post(transfer->depot->writers, &save->job);
}

static bool is_busy(const transfer *transfer, uint32_t slot) {
  return ((const host_download *)transfer)->saves[slot].busy;
}

const transfer_ops host_download_ops = {
    .bytes = sizeof(host_download),
    .open = open_download,
    .close = close_download,
    .decide = decide,
    .begin = begin,
    .end = end,
    .is_busy = is_busy,
};
