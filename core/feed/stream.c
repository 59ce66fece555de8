#include "feed/stream.h"

#include "base/clock.h"
#include "base/hash.h"
#include "feed/cells.h"

/* Far beyond any file's end, and small enough to add steps to. */
#define FARTHEST (INT64_C(1) << 41)

/* Reading ahead may take this fraction of the machine's memory for one stream. */
enum { MEMORY_SHARE = 8 };

struct stream {
  shelved shelved;
  arena arena;
  stream_desc desc;
  weft_origin origin;
  uint64_t stamp;
  reader *reader;
  cell_pool pool;
  uint64_t demanded_by; /* the serial of the latest frame */
  bool is_picked;
  int64_t picked;
  bool closing;
  weft_error failure; /* the last */
};

/* ---- For readers ---- */

const stream_desc *stream_describe(const stream *stream) {
  return &stream->desc;
}

void *stream_cell_data(const stream *stream, uint32_t index) {
  return stream->reader->brings_memory ? NULL : gpu_staging_data(stream->pool.cells[index].staging);
}

void stream_point_cell(stream *stream, uint32_t index, gpu_resource *staging) {
  stream->pool.cells[index].staging = staging;
}

void stream_note_damage(stream *stream, uint32_t index, video_damage damage) {
  stream->pool.cells[index].damage = damage;
}

/* For a cell that is both filled and awaited. */
static void tell_damage(const stream *stream, const cell *cell) {
  if (!cell->damage.kind)
    return;
  weft_error warning;
  video_tell_damage(stream->desc.file, cell->damage, &warning);
  depot_warn(stream->desc.depot, cell->awaited_by, stream->stamp, &warning, stream->origin);
}

/* A frame that fails ahead of its time is tried again when it is due. A fault is noted before the cell stops
 * being busy, so that a submit thread which sees the one also sees the other. */
void stream_end_read(stream *stream, uint32_t index, const weft_error *error) {
  const depot *depot = stream->desc.depot;
  cell *cell = &stream->pool.cells[index];
  if (error) {
    cell->number = CELL_EMPTY;
    stream->failure = *error;
    error_locate(&stream->failure, stream->origin);
  }
  depot_trace(depot, "load", stream->desc.name, cell->started);
  if (error && cell->awaited_by)
    depot_fail(depot, cell->awaited_by, error, stream->origin);
  else if (cell->awaited_by)
    tell_damage(stream, cell);
  cell->busy = false;
  monitor_announce(depot->desc.monitor);
}

void stream_read_here(stream *stream, uint32_t index, frame_decoder *decode) {
  monitor *monitor = stream->desc.depot->desc.monitor;
  cell *cell = &stream->pool.cells[index];
  bool closing = stream->closing;
  weft_error error;
  monitor_unlock(monitor);
  cell->started = clock_seconds();
  bool failed = !closing && decode(stream->reader, cell->number, stream_cell_data(stream, index), &error);
  monitor_lock(monitor);
  stream_end_read(stream, index, failed ? &error : NULL);
}

/* ---- For transfers ---- */

int64_t stream_frame_count(const stream *stream) {
  return stream->reader->frame_count;
}

void stream_pick(stream *stream, int64_t index) {
  stream->is_picked = true;
  stream->picked = index;
}

static int64_t start_for(const stream *stream, const stream_tap *tap, int64_t index) {
  return MIN(MAX(stream->is_picked ? stream->picked : index, -FARTHEST), FARTHEST) + tap->earliest;
}

uint64_t stream_contents(const stream *stream, const stream_tap *tap, int64_t index) {
  return HASH(stream->stamp, cells_nearest(&stream->pool, start_for(stream, tap, index) + tap->lead));
}

const video_route *stream_route(const stream *stream) {
  return stream->reader->route;
}

stream_frame stream_demand(stream *stream, const stream_tap *tap, const transfer_frame *frame) {
  if (stream->demanded_by != frame->serial) {
    cells_serve(&stream->pool, frame, start_for(stream, tap, frame->index));
    stream->demanded_by = frame->serial;
    stream->is_picked = false;
  }
  cell *cell = cells_served(&stream->pool, tap->lead);
  if (cell->awaited_by == frame->serial && !cell->busy)
    tell_damage(stream, cell);
  return (stream_frame){&cell->staging, &cell->busy};
}

/* ---- Opening and closing ---- */

static bool is_idle(const shelved *item) {
  const stream *stream = (const struct stream *)item;
  const reader *reader = stream->reader;
  for (uint32_t i = 0; i < stream->pool.count; i++)
    if (stream->pool.cells[i].busy)
      return false;
  return !reader->ops->is_busy || !reader->ops->is_busy(reader);
}

weft_status stream_await_still(stream *stream, weft_error *error) {
  const depot *depot = stream->desc.depot;
  if (!stream->reader->is_still)
    return WEFT_OK;
  monitor_lock(depot->desc.monitor);
  bool has_come = depot_await(depot, is_idle, &stream->shelved);
  monitor_unlock(depot->desc.monitor);
  if (!has_come)
    return fail(error, WEFT_TIMEOUT, stream->origin,
                "pass \"%s\" has waited %g s for the file \"%s\"; check its disk, or raise the timeout",
                stream->desc.name, monitor_timeout(depot->desc.monitor), stream->desc.file);
  return stream->failure.code ? error_copy(error, &stream->failure) : WEFT_OK;
}

static bool stop(shelved *item) {
  stream *stream = (struct stream *)item;
  const depot *depot = stream->desc.depot;
  if (!stream->reader)
    return true;
  monitor_lock(depot->desc.monitor);
  stream->closing = true;
  if (stream->reader->ops->cancel)
    stream->reader->ops->cancel(stream->reader);
  bool has_stopped = depot_await(depot, is_idle, item);
  monitor_unlock(depot->desc.monitor);
  return has_stopped;
}

static void destroy(shelved *item) {
  stream *stream = (struct stream *)item;
  for (uint32_t i = 0; i < stream->pool.count && !stream->reader->brings_memory; i++)
    gpu_resource_release(stream->pool.cells[i].staging);
  if (stream->reader && stream->reader->ops->close)
    stream->reader->ops->close(stream->reader);
  arena_free(&stream->arena);
}

static const shelf_kind stream_kind = {.bytes = sizeof(stream), .stop = stop, .destroy = destroy};

static uint32_t affordable_lookahead(const stream_desc *desc) {
  uint64_t allowed = uv_get_constrained_memory();
  uint64_t memory = MIN(uv_get_total_memory(), allowed ? allowed : UINT64_MAX);
  return (uint32_t)MIN(desc->depot->desc.lookahead, memory / MEMORY_SHARE / desc->shape.bytes);
}

static weft_status add_cells(stream *stream, weft_error *error) {
  const depot *depot = stream->desc.depot;
  stream->pool.lookahead = stream->reader->reads_ahead ? 0 : affordable_lookahead(&stream->desc);
  stream->pool.reader = stream->reader;
  uint32_t count = cells_needed(&stream->pool, depot->desc.slot_count);
  stream->pool.cells = ARENA_NEW(&stream->arena, cell, count);
  if (!stream->pool.cells)
    return fail_memory(error);
  while (stream->pool.count < count) {
    cell *cell = &stream->pool.cells[stream->pool.count++];
    cell->number = CELL_EMPTY;
    if (!stream->reader->brings_memory)
      TRY(gpu_staging_create(depot->device, STAGING_FILE, stream->desc.shape.bytes, &cell->staging, error));
  }
  return stream->reader->ops->add_cells(stream->reader, count) ? WEFT_OK : fail_memory(error);
}

/* The still is given the whole timeout, however long ago the last frame was. */
static void start_still(stream *stream) {
  monitor *monitor = stream->desc.depot->desc.monitor;
  monitor_lock(monitor);
  monitor_note_progress(monitor);
  cells_start(&stream->pool, stream->pool.cells, 0);
  monitor_unlock(monitor);
}

static weft_status open_stream(stream *stream, const sharing *shared, reader_opener *open,
                               weft_error *error) {
  const graph_pass *pass = shared->first;
  stream->desc.arena = &stream->arena;
  stream->desc.name = arena_text(&stream->arena, pass->desc.name);
  stream->desc.file = arena_text(&stream->arena, pass->file);
  stream->desc.shape = shared->shapes[0];
  stream->desc.shape.bytes = shared->cell_bytes;
  stream->origin = (weft_origin){arena_text(&stream->arena, pass->desc.origin.file), pass->desc.origin.line};
  stream->pool.leads = arena_copy(&stream->arena, shared->leads, shared->lead_count, sizeof *shared->leads);
  stream->pool.lead_count = shared->lead_count;
  if (stream->arena.failed)
    return fail_memory(error);
  stream->desc.shared = shared;
  weft_status status = open(stream, pass, &stream->reader, error);
  stream->desc.shared = NULL;
  TRY(status);
  TRY(add_cells(stream, error));
  if (stream->reader->is_still)
    start_still(stream);
  return WEFT_OK;
}

weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                        reader_opener *open, stream **taken, stream_tap *tap, weft_error *error) {
  sharing shared;
  *tap = sharing_gather(graph, pass, &shared);
  bool is_new;
  stream *stream = *taken =
      shelf_take(&depot->shelf, &stream_kind, HASH(sharing_hash(&shared), stamp), &is_new);
  if (!stream)
    return fail_memory(error);
  if (!is_new)
    return WEFT_OK;
  stream->desc.depot = depot;
  stream->stamp = stamp;
  return open_stream(stream, &shared, open, error);
}
