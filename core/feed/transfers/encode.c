#include "feed/transfers/encode.h"

#include "base/hash.h"
#include "feed/frame_store.h"
#include "feed/staging.h"
#include "feed/transfers/kinds.h"

/* The way to a video's encoder. It outlasts a rebuild, since an encoder that has begun is tied to it. */
typedef struct outlet {
  shelved shelved;
  const video_module *module;
  video_route route;
  frame_store store;
  video_hardware *hardware; /* NULL if frames go through the host */
  const video_memory *memories[MOST_SLOTS];
} outlet;

typedef struct encode {
  transfer transfer;
  outlet *outlet;
  staging_set *staging; /* unless the outlet has hardware */
  weft_plane shape;
} encode;

static void destroy_outlet(shelved *item) {
  outlet *outlet = (struct outlet *)item;
  if (outlet->hardware)
    outlet->module->close_hardware(outlet->hardware);
  frame_store_close(&outlet->store);
}

static const shelf_kind outlet_kind = {.bytes = sizeof(outlet), .destroy = destroy_outlet};

/* The first is there already. */
static weft_status add_memories(outlet *outlet, uint32_t count, weft_error *error) {
  video_store *store = &outlet->store.offered;
  outlet->memories[0] = store->memories;
  for (uint32_t slot = 1; slot < count; slot++)
    if (!(outlet->memories[slot] = store->add(store, true)))
      return fail(error, WEFT_LIMIT, NOWHERE, "the GPU has no room for %u frames of a video", count);
  return WEFT_OK;
}

/* Devices that share a run may take turns at a download, and one encoder could reach only one of them. */
static weft_status open_outlet(outlet *outlet, const encode *download, weft_error *error) {
  const depot *depot = download->transfer.depot;
  const weft_video_desc *video = download->transfer.pass->video;
  weft_video_info info;
  TRY(weft_video_describe(video, &info, error));
  if (info.bytes != download->shape.bytes)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a frame of \"%s\" has %llu bytes; pass \"%s\" must download such a buffer", video->path,
                (unsigned long long)info.bytes, download->transfer.pass->desc.name);
  TRY(video_module_for(video, &outlet->module, error));
  outlet->route = (video_route){.coder = "none", .path = WEFT_PATH_STAGING};
  if (!outlet->module)
    return WEFT_OK;
  outlet->route = (video_route){.coder = "software", .path = WEFT_PATH_COPY};
  frame_store_init(&outlet->store, depot, info.bytes);
  outlet->store.offered.shares_gpu &= depot->desc.device_count == 1;
  outlet->hardware = outlet->module->open_hardware(video, &outlet->store.offered, &outlet->route);
  return outlet->hardware ? add_memories(outlet, depot->desc.slot_count, error) : WEFT_OK;
}

static weft_status open_encode(transfer *transfer, const weft_graph *graph, weft_error *error) {
  encode *download = (encode *)transfer;
  depot *depot = transfer->depot;
  download->shape = graph_view_plane(graph, transfer->pass->from);
  uint64_t key =
      graph_hash_video(hash_text(download->shape.bytes, transfer->pass->desc.name), transfer->pass->video);
  bool is_new;
  outlet *outlet = download->outlet = shelf_take(&depot->shelf, &outlet_kind, key, &is_new);
  if (!outlet)
    return fail_memory(error);
  TRY(is_new ? open_outlet(outlet, download, error) : WEFT_OK);
  if (!outlet->hardware)
    return staging_take(transfer, STAGING_DOWNLOAD, download->shape, &download->staging, error);
  for (uint32_t slot = 0; slot < depot->desc.slot_count; slot++)
    transfer->slots[slot].staging = frame_store_staging(outlet->memories[slot]);
  return WEFT_OK;
}

static void close_encode(transfer *transfer) {
  shelf_return(((encode *)transfer)->staging);
  shelf_return(((encode *)transfer)->outlet);
}

weft_status encode_add(const transfer *transfer, uint32_t slot, weft_video_writer *writer,
                       weft_error *error) {
  const encode *download = (const encode *)transfer;
  const outlet *outlet = download->outlet;
  if (!outlet->hardware)
    return weft_video_writer_add(writer, &transfer->slots[slot].plane, error);
  return video_writer_add_shared(writer, outlet->hardware, outlet->memories[slot], download->shape.bytes,
                                 error);
}

static const video_route *route(const transfer *transfer, const char **file) {
  *file = transfer->pass->video->path;
  return &((const encode *)transfer)->outlet->route;
}

const transfer_ops encode_ops = {
    .bytes = sizeof(encode),
    .open = open_encode,
    .close = close_encode,
    .route = route,
};
