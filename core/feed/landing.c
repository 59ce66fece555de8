#include "feed/landing.h"

#include "base/hash.h"
#include <stdlib.h>

enum { ALIGNMENT = 16, LEAST_STAGING = 64 << 10, MOST_SPARE = 256 << 20 };

uint64_t landing_target(const weft_graph *graph, const graph_pass *pass) {
  weft_plane plane = graph_view_plane(graph, pass->to);
  return hash_text(HASH(0, plane.bytes, plane.width, plane.height, plane.format), pass->desc.name) | 1;
}

static weft_status aim(const weft_plane *plane, const weft_range *range, load_span *span, gpu_patch *patch,
                       weft_error *error) {
  *patch = (gpu_patch){.at = range->at, .bytes = span->bytes, .region = range->region, .ordered = true};
  weft_region *part = &patch->region;
  if (!plane->width)
    return range->at <= plane->bytes && span->bytes <= plane->bytes - range->at && span->bytes
               ? WEFT_OK
               : fail(error, WEFT_BAD_VALUE, NOWHERE, "%llu bytes at %llu do not fit the %zu of pass \"%s\"",
                      (unsigned long long)span->bytes, (unsigned long long)range->at, plane->bytes,
                      range->pass);
  part->width = part->width ? part->width : plane->width - part->x;
  part->height = part->height ? part->height : plane->height - part->y;
  if (part->x >= plane->width || part->y >= plane->height || part->width > plane->width - part->x ||
      part->height > plane->height - part->y || part->layer >= plane->layers)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that region lies outside the %ux%u image of pass \"%s\"",
                plane->width, plane->height, range->pass);
  span->bytes = (uint64_t)part->width * part->height * weft_format_describe(plane->format)->bytes;
  if (range->bytes && range->bytes != span->bytes)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that region of pass \"%s\" takes %llu bytes, not %llu",
                range->pass, (unsigned long long)span->bytes, (unsigned long long)range->bytes);
  return source_check(span->source, span->offset, span->bytes, error);
}

/* A pass that waits for the batch's own signal gets it in the frame that waits for that value, and no sooner.
 */
static uint64_t first_frame(const weft_graph *graph, const graph_pass *pass, weft_event_value signal,
                            uint64_t next) {
  for (uint32_t i = 0; signal.event && i < pass->desc.wait_count; i++)
    if (pass->desc.waits[i].event.id == names_find(&graph->event_names, signal.event))
      next = MAX(next, signal.value + pass->desc.waits[i].lag);
  return next;
}

static weft_status aim_all(landing *landing, const weft_graph *graph, const weft_batch_desc *desc,
                           load_span *spans, uint64_t next, weft_error *error) {
  for (uint32_t i = 0; i < desc->range_count; i++) {
    const weft_range *range = &desc->ranges[i];
    if (!range->pass)
      continue;
    uint32_t id = graph ? names_find(&graph->pass_names, range->pass) : 0;
    const graph_pass *pass = id ? &graph->passes.items[id - 1] : NULL;
    if (!pass || pass_transfer(pass) != TRANSFER_LANDING)
      return fail(error, WEFT_BAD_VALUE, NOWHERE, "the graph has no pass \"%s\" that is a load with no file",
                  range->pass);
    weft_plane plane = graph_view_plane(graph, pass->to);
    landing_patch *aimed = &landing->patches[landing->count++];
    TRY(aim(&plane, range, &spans[i], &aimed->patch, error));
    aimed->patch.offset = landing->capacity;
    aimed->target = landing_target(graph, pass);
    aimed->not_before = first_frame(graph, pass, desc->signal, next);
    landing->capacity += round_up(spans[i].bytes, ALIGNMENT);
  }
  return WEFT_OK;
}

static void destroy(landing *landing) {
  gpu_resource_release(landing->staging);
  free(landing->patches);
  free(landing);
}

/* Sizes go up in quarters of a power of two, so that batches of about one size share memory. */
static weft_status find_staging(depot *depot, landing *landing, weft_error *error) {
  if (!landing->capacity)
    return WEFT_OK;
  landing->capacity = round_up(landing->capacity,
                               MAX(LEAST_STAGING, (UINT64_C(1) << 61) >> __builtin_clzll(landing->capacity)));
  for (struct landing **link = &depot->spares, *spare; (spare = *link); link = &spare->next)
    if (spare->capacity == landing->capacity) {
      *link = spare->next;
      landing->staging = gpu_resource_retain(spare->staging);
      destroy(spare);
      return WEFT_OK;
    }
  return gpu_staging_create(depot->device, STAGING_UPLOAD, landing->capacity, &landing->staging, error);
}

weft_status landing_create(depot *depot, const weft_graph *graph, const weft_batch_desc *desc,
                           weft_batch *batch, uint64_t next, landing **landing, weft_error *error) {
  struct landing *made = *landing = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->patches = calloc(desc->range_count + (size_t)1, sizeof *made->patches);
  weft_status status =
      made->patches ? aim_all(made, graph, desc, batch->spans, next, error) : fail_memory(error);
  if (status || (status = find_staging(depot, made, error))) {
    destroy(made);
    return status;
  }
  landing_patch *aimed = made->patches;
  for (uint32_t i = 0; i < desc->range_count; i++)
    if (desc->ranges[i].pass) {
      aimed->patch.staging = made->staging;
      batch->spans[i].to = (char *)gpu_staging_data(made->staging) + aimed++->patch.offset;
    }
  return WEFT_OK;
}

const gpu_patch *landings_take(const depot *depot, uint64_t target, uint64_t serial) {
  const gpu_patch *first = NULL, **link = &first;
  for (landing *each = depot->landings; each; each = each->next)
    for (landing_patch *aimed = each->patches;
         each->status == WEFT_BATCH_COMPLETE && aimed < each->patches + each->count; aimed++)
      if (aimed->target == target && aimed->not_before <= serial) {
        aimed->target = 0;
        each->last_frame = MAX(each->last_frame, serial);
        *link = &aimed->patch;
        link = &aimed->patch.next;
      }
  return first;
}

static bool has_target(const weft_graph *graph, uint64_t target) {
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count; pass++)
    if (pass_transfer(pass) == TRANSFER_LANDING && landing_target(graph, pass) == target)
      return true;
  return false;
}

static bool is_spent(const landing *landing, const weft_graph *graph, uint64_t retired) {
  for (uint32_t i = 0; landing->status == WEFT_BATCH_COMPLETE && i < landing->count; i++)
    if (landing->patches[i].target && (!graph || has_target(graph, landing->patches[i].target)))
      return false;
  return landing->status != WEFT_BATCH_PENDING && landing->last_frame <= retired;
}

static void trim_spares(depot *depot, uint64_t room) {
  for (landing **link = &depot->spares, *spare; (spare = *link);)
    if (spare->staging && spare->capacity <= room) {
      room -= spare->capacity;
      link = &spare->next;
    } else {
      *link = spare->next;
      destroy(spare);
    }
}

void landings_sweep(depot *depot, const weft_graph *graph, uint64_t retired) {
  if (!depot->landings)
    return;
  uv_mutex_lock(depot->lock);
  for (landing **link = &depot->landings, *each; (each = *link);)
    if (is_spent(each, graph, retired)) {
      *link = each->next;
      each->next = depot->spares;
      depot->spares = each;
    } else {
      link = &each->next;
    }
  uv_mutex_unlock(depot->lock);
  trim_spares(depot, MOST_SPARE);
}

void landings_free(depot *depot) {
  trim_spares(depot, 0);
  depot->spares = depot->landings;
  depot->landings = NULL;
  trim_spares(depot, 0);
}
