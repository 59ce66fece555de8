#include "feed/stream.h"

#include "base/clock.h"
#include "base/hash.h"

/* Every how many frames a stream is still taken to be stepping through, as a device that shares them does. */
enum { LONGEST_STEP = 16 };

/* Reading ahead may take this fraction of the machine's memory for one stream. */
enum { MEMORY_SHARE = 8 };

enum { EMPTY = -1 };

typedef struct cell {
  gpu_copy copy;
  int64_t number;      /* of the file's frame that it holds or is being filled with, or EMPTY */
  uint64_t awaited_by; /* the serial of the first frame to ask for that; 0 while it is only read ahead */
  uint64_t used_by;    /* and of the last */
  double started;
  atomic_bool busy;
} cell;

struct stream {
  shelved shelved;
  arena arena;
  stream_desc desc;
  weft_origin origin;
  uint64_t stamp;
  reader *reader;
  cell *cells;
  uint32_t cell_count;
  uint32_t lookahead;
  int64_t last, last_step; /* the number last asked for, and how far that was from the one before */
  bool closing;
  weft_error failure; /* the last */
};

/* ---- For readers ---- */

const stream_desc *stream_describe(const stream *stream) {
  return &stream->desc;
}

void *stream_cell_data(const stream *stream, uint32_t index) {
  return stream->reader->brings_memory ? NULL : gpu_staging_data(stream->cells[index].copy.staging);
}

void stream_point_cell(stream *stream, uint32_t index, gpu_resource *staging) {
  stream->cells[index].copy.staging = staging;
}

/* A frame that fails ahead of its time is tried again when it is due. A fault is noted before the cell stops
 * being busy, so that a submit thread which sees the one also sees the other. */
void stream_end_read(stream *stream, uint32_t index, const weft_error *error) {
  const depot *depot = stream->desc.depot;
  cell *cell = &stream->cells[index];
  if (error) {
    cell->number = EMPTY;
    stream->failure = *error;
    error_locate(&stream->failure, stream->origin);
  }
  depot_trace(depot, "load", stream->desc.name, cell->started);
  if (error && cell->awaited_by)
    depot_fail(depot, cell->awaited_by, error, stream->origin);
  cell->busy = false;
  monitor_announce(depot->desc.monitor);
}

void stream_read_here(stream *stream, uint32_t index, frame_decoder *decode) {
  monitor *monitor = stream->desc.depot->desc.monitor;
  cell *cell = &stream->cells[index];
  bool closing = stream->closing;
  weft_error error;
  monitor_unlock(monitor);
  cell->started = clock_seconds();
  bool failed = !closing && decode(stream->reader, cell->number, stream_cell_data(stream, index), &error);
  monitor_lock(monitor);
  stream_end_read(stream, index, failed ? &error : NULL);
}

/* ---- Choosing what to read ---- */

static void start_cell(stream *stream, cell *cell, int64_t number) {
  cell->number = number;
  cell->awaited_by = 0;
  cell->started = clock_seconds();
  cell->busy = true;
  stream->reader->ops->start(stream->reader, (uint32_t)(cell - stream->cells), number);
}

static cell *cell_with(const stream *stream, int64_t number) {
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++)
    if (each->number == number)
      return each;
  return NULL;
}

/* How little is lost by filling a cell anew. */
typedef enum vacancy { VACANCY_NONE, VACANCY_DUE_SOON, VACANCY_STALE, VACANCY_EMPTY } vacancy;

/* The numbers `from` to `to` are those due soon. */
static vacancy vacancy_of(const cell *cell, uint64_t settled, int64_t from, int64_t to) {
  if (cell->busy || cell->used_by > settled)
    return VACANCY_NONE;
  if (cell->number == EMPTY)
    return VACANCY_EMPTY;
  return cell->number < from || cell->number > to ? VACANCY_STALE : VACANCY_DUE_SOON;
}

/* The most vacant cell, or NULL if none is at least as vacant as `least`. */
static cell *vacant_cell(const stream *stream, uint64_t settled, int64_t from, int64_t to, vacancy least) {
  cell *best = NULL;
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++) {
    vacancy vacancy = vacancy_of(each, settled, from, to);
    if (vacancy >= least) {
      best = each;
      least = vacancy + 1;
    }
  }
  return best;
}

/* No more than `lookahead` cells are ever busy for no frame, so a frame that may start finds one vacant. */
static void read_ahead(stream *stream, int64_t number, int64_t step, uint64_t settled) {
  int64_t end = MIN(number + step * stream->lookahead, stream->reader->frame_count - 1);
  uint32_t ahead = 0;
  for (const cell *each = stream->cells; each < stream->cells + stream->cell_count; each++)
    ahead += each->busy && each->used_by <= settled;
  for (int64_t next = number + step; next <= end && ahead < stream->lookahead; next += step) {
    cell *cell = cell_with(stream, next) ? NULL : vacant_cell(stream, settled, number, end, VACANCY_STALE);
    if (cell) {
      start_cell(stream, cell, next);
      ahead++;
    }
  }
}

/* After a seek, the frame that is due should not have to queue behind those that were only guessed at. */
static void withdraw_guesses(stream *stream, uint64_t settled) {
  reader *reader = stream->reader;
  for (uint32_t i = 0; reader->ops->withdraw && i < stream->cell_count; i++) {
    cell *cell = &stream->cells[i];
    if (cell->used_by <= settled && reader->ops->withdraw(reader, i)) {
      cell->busy = false;
      cell->number = EMPTY;
    }
  }
}

int64_t stream_frame_count(const stream *stream) {
  return stream->reader->frame_count;
}

/* A file holds its first frame before its start, and its last after its end. */
static int64_t number_for(const stream *stream, int64_t index) {
  return MIN(MAX(index, 0), stream->reader->frame_count - 1);
}

uint64_t stream_contents(const stream *stream, int64_t index) {
  return HASH(stream->stamp, number_for(stream, index));
}

const video_route *stream_route(const stream *stream) {
  return stream->reader->route;
}

/* The step that has just been taken twice, or else 1. */
static int64_t guess_step(stream *stream, int64_t number) {
  int64_t step = number - stream->last;
  bool is_steady = step == stream->last_step && step > 0 && step <= LONGEST_STEP;
  stream->last = number;
  stream->last_step = step;
  return is_steady ? step : 1;
}

stream_frame stream_demand(stream *stream, const transfer_frame *frame) {
  int64_t number = number_for(stream, frame->index);
  cell *cell = cell_with(stream, number);
  if (!cell) {
    withdraw_guesses(stream, frame->settled);
    cell = vacant_cell(stream, frame->settled, number, number + stream->lookahead, VACANCY_DUE_SOON);
    start_cell(stream, cell, number);
  }
  if (!cell->awaited_by)
    cell->awaited_by = frame->serial;
  cell->used_by = frame->serial;
  read_ahead(stream, number, guess_step(stream, number), frame->settled);
  return (stream_frame){&cell->copy, &cell->busy};
}

/* ---- Opening and closing ---- */

static bool is_idle(const shelved *item) {
  const stream *stream = (const struct stream *)item;
  const reader *reader = stream->reader;
  for (uint32_t i = 0; i < stream->cell_count; i++)
    if (stream->cells[i].busy)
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
  for (uint32_t i = 0; i < stream->cell_count && !stream->reader->brings_memory; i++)
    gpu_resource_release(stream->cells[i].copy.staging);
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
  uint64_t bytes = stream->desc.shape.bytes;
  stream->lookahead = affordable_lookahead(&stream->desc);
  uint32_t count = (uint32_t)MIN(stream->reader->frame_count, stream->lookahead + depot->desc.slot_count);
  stream->cells = ARENA_NEW(&stream->arena, cell, count);
  if (!stream->cells)
    return fail_memory(error);
  while (stream->cell_count < count) {
    cell *cell = &stream->cells[stream->cell_count++];
    cell->number = EMPTY;
    cell->copy.bytes = bytes;
    if (!stream->reader->brings_memory)
      TRY(gpu_staging_create(depot->device, STAGING_FILE, bytes, &cell->copy.staging, error));
  }
  return stream->reader->ops->add_cells(stream->reader, count) ? WEFT_OK : fail_memory(error);
}

/* The still is given the whole timeout, however long ago the last frame was. */
static void start_still(stream *stream) {
  monitor *monitor = stream->desc.depot->desc.monitor;
  monitor_lock(monitor);
  monitor_note_progress(monitor);
  start_cell(stream, stream->cells, 0);
  monitor_unlock(monitor);
}

static weft_status open_stream(stream *stream, const graph_pass *pass, reader_opener *open,
                               weft_error *error) {
  stream->desc.arena = &stream->arena;
  stream->desc.name = arena_text(&stream->arena, pass->desc.name);
  stream->desc.file = arena_text(&stream->arena, pass->file);
  stream->origin = (weft_origin){arena_text(&stream->arena, pass->desc.origin.file), pass->desc.origin.line};
  if (stream->arena.failed)
    return fail_memory(error);
  TRY(open(stream, pass, &stream->reader, error));
  TRY(add_cells(stream, error));
  if (stream->reader->is_still)
    start_still(stream);
  return WEFT_OK;
}

weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                        reader_opener *open, stream **taken, weft_error *error) {
  weft_plane shape = graph_view_plane(graph, pass->to);
  uint64_t key = HASH(graph_hash_pass(graph, pass), stamp, shape.bytes, shape.width, shape.format);
  bool is_new;
  stream *stream = *taken = shelf_take(&depot->shelf, &stream_kind, hash_text(key, pass->desc.name), &is_new);
  if (!stream)
    return fail_memory(error);
  if (!is_new)
    return WEFT_OK;
  stream->desc.depot = depot;
  stream->desc.shape = shape;
  stream->stamp = stamp;
  return open_stream(stream, pass, open, error);
}
