#include "feed/landing.h"

#include "base/format.h"
#include "base/hash.h"

#include <stdlib.h>

enum { ALIGNMENT = 16, LEAST_STAGING = 64 << 10, MOST_SPARE = 256 << 20 };

typedef struct landing_copy {
  gpu_copy gpu;
  uint64_t target;     /* its pass's landing_target; 0 once a frame has taken it */
  uint64_t not_before; /* the serial of the first frame that may */
} landing_copy;

struct landing {
  landing *next;
  gpu_resource *staging;
  uint64_t capacity;
  uint64_t last_frame; /* the serial of the last to take a copy */
  weft_batch_status status;
  uint32_t count;
  landing_copy copies[];
};

uint64_t landing_target(const weft_graph *graph, const graph_pass *pass) {
  weft_plane plane = graph_view_plane(graph, pass->to);
  return hash_text(HASH(0, plane.bytes, plane.width, plane.height, plane.format), pass->desc.name) | 1;
}

static weft_status aim_at_buffer(const weft_plane *plane, const weft_range *range, const load_span *span,
                                 weft_error *error) {
  if (range->at <= plane->bytes && span->bytes <= plane->bytes - range->at && span->bytes)
    return WEFT_OK;
  return fail(error, WEFT_BAD_VALUE, NOWHERE, "%llu bytes at %llu do not fit the %zu of pass \"%s\"",
              (unsigned long long)span->bytes, (unsigned long long)range->at, plane->bytes, range->pass);
}

static bool is_on_blocks(const weft_plane *plane, const weft_region *region) {
  const weft_format_info *format = weft_format_describe(plane->format);
  uint32_t right = region->x + region->width, bottom = region->y + region->height;
  return region->x % format->block_width == 0 && region->y % format->block_height == 0 &&
         (right % format->block_width == 0 || right == plane->width) &&
         (bottom % format->block_height == 0 || bottom == plane->height);
}

/* Fills in the region's defaults, and makes the span as long as the region. */
static weft_status aim_at_image(const weft_plane *plane, const weft_range *range, load_span *span,
                                weft_region *region, weft_error *error) {
  if (!region->width)
    region->width = plane->width - region->x;
  if (!region->height)
    region->height = plane->height - region->y;
  if (region->x >= plane->width || region->y >= plane->height || region->width > plane->width - region->x ||
      region->height > plane->height - region->y || region->layer >= plane->layers)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that region lies outside the %ux%u image of pass \"%s\"",
                plane->width, plane->height, range->pass);
  if (!is_on_blocks(plane, region))
    return fail(
        error, WEFT_BAD_VALUE, NOWHERE,
        "the image of pass \"%s\" is compressed, so each side of a region must lie at a multiple of 4, "
        "or at its edge",
        range->pass);
  span->bytes = format_bytes(weft_format_describe(plane->format), region->width, region->height);
  if (range->bytes && range->bytes != span->bytes)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "that region of pass \"%s\" takes %llu bytes, not %llu",
                range->pass, (unsigned long long)span->bytes, (unsigned long long)range->bytes);
  return source_check(span->source, span->offset, span->bytes, error);
}

static weft_status aim(const weft_plane *plane, const weft_range *range, load_span *span, gpu_copy *copy,
                       weft_error *error) {
  *copy = (gpu_copy){.at = range->at, .bytes = span->bytes, .region = range->region, .ordered = true};
  return plane->width ? aim_at_image(plane, range, span, &copy->region, error)
                      : aim_at_buffer(plane, range, span, error);
}

/* A pass that waits for the request's own signal gets the copy in the frame that waits for that value, and no
 * sooner. */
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
    if (!pass || pass->kind != PASS_LANDING)
      return fail(error, WEFT_BAD_VALUE, NOWHERE, "the graph has no pass \"%s\" that is a load with no file",
                  range->pass);
    weft_plane plane = graph_view_plane(graph, pass->to);
    landing_copy *copy = &landing->copies[landing->count++];
    TRY(aim(&plane, range, &spans[i], &copy->gpu, error));
    copy->gpu.offset = landing->capacity;
    copy->target = landing_target(graph, pass);
    copy->not_before = first_frame(graph, pass, desc->signal, next);
    landing->capacity += round_up(spans[i].bytes, ALIGNMENT);
  }
  return WEFT_OK;
}

static void destroy(landing *landing) {
  gpu_resource_release(landing->staging);
  free(landing);
}

/* Sizes go up in quarters of a power of two, so that requests of about one size share memory. */
static uint64_t size_class(uint64_t bytes) {
  uint64_t quarter = (UINT64_C(1) << 61) >> __builtin_clzll(bytes);
  return round_up(bytes, MAX(LEAST_STAGING, quarter));
}

static weft_status find_staging(landing_list *list, landing *made, weft_error *error) {
  if (!made->capacity)
    return WEFT_OK;
  made->capacity = size_class(made->capacity);
  for (landing **at = &list->spares; *at; at = &(*at)->next) {
    landing *spare = *at;
    if (spare->capacity == made->capacity) {
      *at = spare->next;
      made->staging = gpu_resource_retain(spare->staging);
      destroy(spare);
      return WEFT_OK;
    }
  }
  return gpu_staging_create(list->device, STAGING_UPLOAD, made->capacity, &made->staging, error);
}

static void point_spans(landing *landing, const weft_batch_desc *desc, load_span *spans) {
  landing_copy *copy = landing->copies;
  for (uint32_t i = 0; i < desc->range_count; i++) {
    if (!desc->ranges[i].pass)
      continue;
    copy->gpu.staging = landing->staging;
    spans[i].to = (char *)gpu_staging_data(landing->staging) + copy->gpu.offset;
    copy++;
  }
}

weft_status landing_create(landing_list *list, const weft_graph *graph, const weft_batch_desc *desc,
                           load_span *spans, uint64_t next, landing **made, weft_error *error) {
  landing *landing = calloc(1, sizeof *landing + desc->range_count * sizeof(landing_copy));
  if (!landing)
    return fail_memory(error);
  weft_status status = aim_all(landing, graph, desc, spans, next, error);
  if (status == WEFT_OK)
    status = find_staging(list, landing, error);
  if (status != WEFT_OK) {
    destroy(landing);
    return status;
  }
  point_spans(landing, desc, spans);
  *made = landing;
  return WEFT_OK;
}

void landings_add(landing_list *list, landing *landing) {
  struct landing **at = &list->first;
  while (*at)
    at = &(*at)->next;
  *at = landing;
}

void landing_end(landing *landing, weft_batch_status status) {
  landing->status = status;
}

const gpu_copy *landings_take(const landing_list *list, uint64_t target, uint64_t serial) {
  const gpu_copy *first = NULL;
  const gpu_copy **tail = &first;
  for (landing *each = list->first; each; each = each->next) {
    if (each->status != WEFT_BATCH_COMPLETE)
      continue;
    for (landing_copy *copy = each->copies; copy < each->copies + each->count; copy++)
      if (copy->target == target && copy->not_before <= serial) {
        copy->target = 0;
        each->last_frame = MAX(each->last_frame, serial);
        *tail = &copy->gpu;
        tail = &copy->gpu.next;
      }
  }
  return first;
}

static bool has_target(const weft_graph *graph, uint64_t target) {
  for (const graph_pass *pass = graph->passes.items; pass < graph->passes.items + graph->passes.count; pass++)
    if (pass->kind == PASS_LANDING && landing_target(graph, pass) == target)
      return true;
  return false;
}

static bool is_spent(const landing *landing, const weft_graph *graph, uint64_t retired) {
  for (uint32_t i = 0; landing->status == WEFT_BATCH_COMPLETE && i < landing->count; i++)
    if (landing->copies[i].target && (!graph || has_target(graph, landing->copies[i].target)))
      return false;
  return landing->status != WEFT_BATCH_PENDING && landing->last_frame <= retired;
}

/* Keeps the most recent that fit in `room` bytes. */
static void trim_spares(landing_list *list, uint64_t room) {
  for (landing **at = &list->spares; *at;) {
    landing *spare = *at;
    if (spare->staging && spare->capacity <= room) {
      room -= spare->capacity;
      at = &spare->next;
    } else {
      *at = spare->next;
      destroy(spare);
    }
  }
}

void landings_sweep(landing_list *list, const weft_graph *graph, uint64_t retired) {
  if (!list->first)
    return;
  monitor_lock(list->monitor);
  for (landing **at = &list->first; *at;) {
    landing *each = *at;
    if (is_spent(each, graph, retired)) {
      *at = each->next;
      each->next = list->spares;
      list->spares = each;
    } else {
      at = &each->next;
    }
  }
  monitor_unlock(list->monitor);
  trim_spares(list, MOST_SPARE);
}

void landings_free(landing_list *list) {
  trim_spares(list, 0);
  list->spares = list->first;
  list->first = NULL;
  trim_spares(list, 0);
}
