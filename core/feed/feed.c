#include "feed/feed.h"

#include "base/clock.h"
#include "base/hash.h"
#include "feed/landing.h"
#include "feed/link.h"
#include "feed/stream.h"
#include "feed/tiles.h"
#include "weft/picture.h"
#include <stdlib.h>

struct feed {
  arena arena;
  depot *depot;
  const weft_plan *plan;
  feed_buffer **buffers; /* for each step: one for each slot, or NULL */
};

/* A rebuild finds a pass's staging memory again, since touching as much anew would cost it a frame. */
typedef struct kept_staging {
  shelved shelved;
  gpu_resource *staging;
} kept_staging;

static stream *stream_of(const feed_buffer *buffer) {
  return buffer->pass->type == PASS_UPLOAD && buffer->pass->file &&
                 pass_transfer(buffer->pass) <= TRANSFER_RANGE
             ? (stream *)buffer->item
             : NULL;
}

uint64_t feed_contents(const feed_buffer *upload, int64_t index) {
  return stream_of(upload) ? stream_contents(stream_of(upload), index) : 0;
}

void feed_begin(feed_buffer *buffer, int64_t index, uint64_t settled) {
  if (stream_of(buffer)) {
    stream_frame frame = stream_demand(stream_of(buffer), index, buffer->serial, settled);
    buffer->patch = frame.patch;
    buffer->gate = frame.busy;
    return;
  }
  buffer->busy = buffer->path || (pass_is_awaited(buffer->pass) && !buffer->link);
  buffer->gate = &buffer->busy;
}

bool feed_is_waiting(const feed_buffer *buffer) {
  if (!buffer || !buffer->serial || buffer->pass->type != PASS_UPLOAD)
    return false;
  return buffer->link ? !link_has_arrived((device_link *)buffer->link, buffer->slot, buffer->serial)
                      : *buffer->gate;
}

const gpu_patch *feed_patches(feed_buffer *buffer) {
  if (buffer->dealer)
    return buffer->link
               ? dealer_dealt((dealer *)buffer->dealer, buffer->depot->place, buffer->slot)
               : dealer_deal((dealer *)buffer->dealer, buffer->depot->place, buffer->slot, buffer->serial);
  if (stream_of(buffer))
    return buffer->patch;
  uv_mutex_lock(buffer->depot->lock);
  const gpu_patch *first = buffer->target ? landings_take(buffer->depot, buffer->target, buffer->serial)
                                          : tiles_land((tiles *)buffer->item, buffer);
  uv_mutex_unlock(buffer->depot->lock);
  return first;
}

static void save(worker_job *job) {
  feed_buffer *buffer = (feed_buffer *)job;
  depot *depot = buffer->depot;
  weft_error error;
  double start = clock_seconds();
  bool failed = weft_picture_write(buffer->path, &buffer->plane, &error);
  depot_trace(depot, "save", buffer->pass->desc.name, start);
  if (failed)
    error_locate(&error, buffer->pass->desc.origin);
  free(buffer->path);
  uv_mutex_lock(depot->lock);
  buffer->path = NULL;
  buffer->busy = false;
  depot_tell(depot, buffer->serial, failed ? &error : NULL);
  uv_mutex_unlock(depot->lock);
}

void feed_end(feed_buffer *buffer) {
  feed_buffer *upload = buffer->tiles_upload;
  if (buffer->link && buffer->pass->type == PASS_DOWNLOAD) {
    ((device_link *)buffer->link)->sent[buffer->slot][buffer->depot->place] = buffer->serial;
    depot_tell(buffer->depot, 0, NULL);
  } else if (upload)
    tiles_request((tiles *)upload->item, buffer->plane.data, buffer->serial,
                  pass_is_awaited(upload->pass) ? &upload->busy : NULL);
  else if (pass_transfer(buffer->pass) == TRANSFER_TILES)
    tiles_landed((tiles *)buffer->item, buffer);
  else if (buffer->path)
    workers_post(buffer->depot->writers, &buffer->job);
}

feed_buffer *feed_buffer_of(const feed *feed, uint32_t step, uint32_t slot) {
  return feed->buffers[step] ? &feed->buffers[step][slot] : NULL;
}

uint64_t feed_stamp(const weft_graph *graph) {
  uint64_t stamp = 0;
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count; pass++)
    if (pass->type == PASS_UPLOAD && pass->file)
      stamp = HASH(stamp, stream_stamp(graph, pass));
  return stamp;
}

static void release_staging(shelved *item) {
  gpu_resource_release(((kept_staging *)item)->staging);
}

static weft_status take_staging(feed_buffer *buffer, uint32_t slot, weft_error *error) {
  const graph_pass *pass = buffer->pass;
  bool made;
  uint64_t key = hash_text(HASH(0, pass->type, buffer->plane.bytes, slot), pass->desc.name);
  kept_staging *kept = shelf_take(buffer->depot, key, sizeof *kept, release_staging, &made);
  if (!kept)
    return fail_memory(error);
  buffer->item = &kept->shelved;
  if (made)
    TRY(gpu_staging_create(buffer->depot->device,
                           pass->type == PASS_UPLOAD ? STAGING_UPLOAD : STAGING_DOWNLOAD, buffer->plane.bytes,
                           &kept->staging, error));
  buffer->staging = kept->staging;
  buffer->plane.data = gpu_staging_data(buffer->staging);
  return WEFT_OK;
}

static weft_status supply(const weft_graph *graph, feed_buffer *buffer, uint32_t slot, weft_error *error) {
  const graph_pass *pass = buffer->pass;
  if (pass->section)
    TRY(dealer_take(buffer->depot, pass->section, &buffer->dealer, error));
  if (!pass_is_with_host(pass))
    return WEFT_OK;
  buffer->plane = graph_view_plane(graph, pass->type == PASS_UPLOAD ? pass->to : pass->from);
  if (pass_transfer(pass) == TRANSFER_LINK) {
    TRY(link_take(buffer->depot, pass->transfer, buffer->plane.bytes, &buffer->link, error));
    buffer->staging = link_buffer((device_link *)buffer->link, buffer->depot, slot);
    return WEFT_OK;
  }
  if (!pass_is_patched(pass))
    return take_staging(buffer, slot, error);
  if (!pass->file) {
    buffer->target = landing_target(graph, pass);
    return WEFT_OK;
  }
  if (slot) {
    (buffer->item = buffer[-1].item)->references++;
    return WEFT_OK;
  }
  return (pass_transfer(pass) == TRANSFER_TILES ? tiles_take : stream_take)(buffer->depot, graph, pass,
                                                                            &buffer->item, error);
}

static weft_status add_buffers(feed *feed, uint32_t step, weft_error *error) {
  const graph_pass *pass = feed->plan->steps.items[step].pass;
  feed_buffer *buffers = feed->buffers[step] = ARENA_NEW(&feed->arena, feed_buffer, feed->depot->slot_count);
  if (!buffers)
    return fail_memory(error);
  for (uint32_t slot = 0; slot < feed->depot->slot_count; slot++) {
    buffers[slot] = (feed_buffer){{.work = save}, feed->depot, pass, .slot = slot};
    TRY(supply(feed->plan->graph, &buffers[slot], slot, error));
  }
  return WEFT_OK;
}

static weft_status connect_step(const feed *feed, uint32_t index, weft_error *error) {
  const plan_step *step = &feed->plan->steps.items[index];
  feed_buffer *buffers = feed->buffers[index];
  if (step->pass->type == PASS_DOWNLOAD && pass_transfer(step->pass) == TRANSFER_TILES)
    for (uint32_t slot = 0; slot < feed->depot->slot_count; slot++)
      buffers[slot].tiles_upload = feed_buffer_of(feed, feed->plan->step_of[step->index + 1], slot);
  return stream_of(buffers) ? stream_settle(stream_of(buffers), error) : WEFT_OK;
}

weft_status feed_create(depot *depot, const weft_plan *plan, feed **feed, weft_error *error) {
  struct feed *made = *feed = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (struct feed){.depot = depot, .plan = plan};
  if (!(made->buffers = ARENA_NEW(&made->arena, feed_buffer *, plan->steps.count)))
    return fail_memory(error);
  for (uint32_t i = 0; i < plan->steps.count; i++) {
    weft_status status = pass_is_fed(plan->steps.items[i].pass) ? add_buffers(made, i, error) : WEFT_OK;
    if (status != WEFT_OK) {
      error_locate(error, plan->steps.items[i].pass->desc.origin);
      return status;
    }
  }
  for (uint32_t i = 0; i < plan->steps.count; i++)
    TRY(made->buffers[i] ? connect_step(made, i, error) : WEFT_OK);
  return WEFT_OK;
}

void feed_destroy(feed *feed) {
  if (!feed)
    return;
  for (uint32_t i = 0; feed->buffers && i < feed->plan->steps.count; i++)
    for (uint32_t slot = 0; feed->buffers[i] && slot < feed->depot->slot_count; slot++) {
      shelf_return(feed->depot, feed->buffers[i][slot].item);
      shelf_return(*feed->depot->peers, feed->buffers[i][slot].link);
      shelf_return(*feed->depot->peers, feed->buffers[i][slot].dealer);
      free(feed->buffers[i][slot].path);
    }
  arena_free(&feed->arena);
  free(feed);
}
