#include "feed/stream.h"

#include "base/clock.h"
#include "base/hash.h"

/* Far beyond any file's end, and small enough to add steps to. */
#define FARTHEST (INT64_C(1) << 41)

/* Reading ahead may take this fraction of the machine's memory for one stream. */
enum { MEMORY_SHARE = 8 };

enum { EMPTY = -1 };

/* Pinning a cell of this size takes about as long as a frame, so a reader's thread does it if it can. */
enum { LARGE_CELL_BYTES = 16 << 20 };

typedef struct cell {
  gpu_resource *staging;
  int64_t number;      /* of the file's frame that it holds or is being filled with, or EMPTY */
  uint64_t awaited_by; /* the serial of the first frame to ask for that; 0 while it is only read ahead */
  uint64_t used_by;    /* and of the last */
  double started;
  video_damage damage;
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
  const int64_t *leads; /* of its taps, as in `sharing` */
  uint32_t lead_count;
  uint64_t demanded_by; /* the serial of the latest frame */
  int64_t start, step;  /* the number that its earliest tap took, and how far that was from the one before */
  bool is_picked;
  int64_t picked;
  bool closing;
  weft_error failure; /* the last */
};

static weft_status add_staging(const stream *stream, cell *cell, weft_error *error) {
  const stream_desc *desc = &stream->desc;
  return gpu_staging_create(desc->depot->device, STAGING_FILE, desc->shape.bytes, &cell->staging, error);
}

/* ---- For readers ---- */

const stream_desc *stream_describe(const stream *stream) {
  return &stream->desc;
}

void *stream_cell_data(const stream *stream, uint32_t index) {
  return stream->reader->brings_memory ? NULL : gpu_staging_data(stream->cells[index].staging);
}

void stream_point_cell(stream *stream, uint32_t index, gpu_resource *staging) {
  stream->cells[index].staging = staging;
}

void stream_note_damage(stream *stream, uint32_t index, video_damage damage) {
  stream->cells[index].damage = damage;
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
  cell *cell = &stream->cells[index];
  if (error) {
    cell->number = EMPTY;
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

static weft_status fill(stream *stream, uint32_t index, frame_decoder *decode, weft_error *error) {
  cell *cell = &stream->cells[index];
  if (!cell->staging && !stream->reader->brings_memory)
    TRY(add_staging(stream, cell, error));
  return decode(stream->reader, cell->number, stream_cell_data(stream, index), error);
}

void stream_read_here(stream *stream, uint32_t index, frame_decoder *decode) {
  monitor *monitor = stream->desc.depot->desc.monitor;
  cell *cell = &stream->cells[index];
  bool closing = stream->closing;
  weft_error error;
  monitor_unlock(monitor);
  cell->started = clock_seconds();
  bool failed = !closing && fill(stream, index, decode, &error);
  monitor_lock(monitor);
  stream_end_read(stream, index, failed ? &error : NULL);
}

/* ---- Choosing what to read ---- */

static void start_cell(stream *stream, cell *cell, int64_t number) {
  cell->number = number;
  cell->awaited_by = 0;
  cell->damage.kind = DAMAGE_NONE;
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

/* One frame's demand. Numbers may lie beyond the file's ends. */
typedef struct demand {
  const transfer_frame *frame;
  int64_t step;     /* to the next frame's, by a guess */
  int64_t from, to; /* the numbers that are due soon */
  uint32_t guesses; /* how many more cells may be busy for no frame */
} demand;

static vacancy vacancy_of(const cell *cell, const demand *demand) {
  if (cell->busy || cell->used_by > demand->frame->settled)
    return VACANCY_NONE;
  if (cell->number == EMPTY)
    return VACANCY_EMPTY;
  return cell->number < demand->from || cell->number > demand->to ? VACANCY_STALE : VACANCY_DUE_SOON;
}

/* The most vacant cell, or NULL if none is at least as vacant as `least`. */
static cell *vacant_cell(const stream *stream, const demand *demand, vacancy least) {
  cell *best = NULL;
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++) {
    vacancy vacancy = vacancy_of(each, demand);
    if (vacancy >= least) {
      best = each;
      least = vacancy + 1;
    }
  }
  return best;
}

static int64_t span_of(const stream *stream) {
  return stream->leads[stream->lead_count - 1];
}

/* No more cells than this are ever busy for no frame, so a frame that may start finds one vacant for each of
 * its taps. The numbers between the taps are guesses too. */
static uint32_t most_guesses(const stream *stream) {
  return stream->lookahead + (uint32_t)span_of(stream) + 1 - stream->lead_count;
}

/* A file holds its first frame before its start, and its last after its end. */
static int64_t held_number(const stream *stream, int64_t number) {
  return MIN(MAX(number, 0), stream->reader->frame_count - 1);
}

static void guess(stream *stream, demand *demand, int64_t number) {
  if (!demand->guesses || number != held_number(stream, number) || cell_with(stream, number))
    return;
  cell *cell = vacant_cell(stream, demand, VACANCY_STALE);
  if (cell) {
    start_cell(stream, cell, number);
    demand->guesses--;
  }
}

static void claim(stream *stream, const demand *demand, int64_t number) {
  cell *cell = cell_with(stream, number);
  if (!cell) {
    cell = vacant_cell(stream, demand, VACANCY_DUE_SOON);
    start_cell(stream, cell, number);
  }
  if (!cell->awaited_by) {
    cell->awaited_by = demand->frame->serial;
    if (!cell->busy)
      tell_damage(stream, cell);
  }
  cell->used_by = demand->frame->serial;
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

void stream_pick(stream *stream, int64_t index) {
  stream->is_picked = true;
  stream->picked = index;
}

static int64_t start_for(const stream *stream, const stream_tap *tap, int64_t index) {
  return MIN(MAX(stream->is_picked ? stream->picked : index, -FARTHEST), FARTHEST) + tap->earliest;
}

uint64_t stream_contents(const stream *stream, const stream_tap *tap, int64_t index) {
  return HASH(stream->stamp, held_number(stream, start_for(stream, tap, index) + tap->lead));
}

const video_route *stream_route(const stream *stream) {
  return stream->reader->route;
}

/* The guess is the step that has just been taken twice, or else 1. */
static demand move_to(stream *stream, const transfer_frame *frame, int64_t start) {
  int64_t step = start - stream->start;
  demand demand = {.frame = frame, .step = step && step == stream->step ? step : 1};
  int64_t ahead = demand.step * stream->lookahead;
  demand.from = held_number(stream, start + MIN(ahead, 0));
  demand.to = held_number(stream, start + span_of(stream) + MAX(ahead, 0));
  stream->demanded_by = frame->serial;
  stream->is_picked = false;
  stream->start = start;
  stream->step = step;
  return demand;
}

/* Keeps what is there already from being taken for another tap. Returns whether that is all. */
static bool claim_present(stream *stream, const demand *demand) {
  bool has_all = true;
  for (uint32_t i = 0; i < stream->lead_count; i++) {
    int64_t number = held_number(stream, stream->start + stream->leads[i]);
    if (cell_with(stream, number))
      claim(stream, demand, number);
    else
      has_all = false;
  }
  return has_all;
}

static uint32_t guesses_left(const stream *stream, uint64_t settled) {
  uint32_t left = most_guesses(stream);
  for (const cell *each = stream->cells; left && each < stream->cells + stream->cell_count; each++)
    left -= each->busy && each->used_by <= settled;
  return left;
}

/* The numbers are started in rising order, in which a video decodes each of them once. */
static void serve(stream *stream, demand *demand) {
  if (!claim_present(stream, demand))
    withdraw_guesses(stream, demand->frame->settled);
  demand->guesses = guesses_left(stream, demand->frame->settled);
  for (uint32_t i = 0; i < stream->lead_count; i++) {
    for (int64_t gap = i ? stream->leads[i - 1] + 1 : 0; demand->step == 1 && gap < stream->leads[i]; gap++)
      guess(stream, demand, stream->start + gap);
    claim(stream, demand, held_number(stream, stream->start + stream->leads[i]));
  }
  for (uint32_t ahead = 1; ahead <= stream->lookahead; ahead++)
    for (uint32_t i = 0; i < stream->lead_count; i++)
      guess(stream, demand, stream->start + ahead * demand->step + stream->leads[i]);
}

stream_frame stream_demand(stream *stream, const stream_tap *tap, const transfer_frame *frame) {
  if (stream->demanded_by != frame->serial) {
    demand demand = move_to(stream, frame, start_for(stream, tap, frame->index));
    serve(stream, &demand);
  }
  cell *cell = cell_with(stream, held_number(stream, stream->start + tap->lead));
  return (stream_frame){&cell->staging, &cell->busy};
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
    gpu_resource_release(stream->cells[i].staging);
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
  bool is_put_off = stream->reader->reads_here && stream->desc.shape.bytes >= LARGE_CELL_BYTES;
  stream->lookahead = stream->reader->reads_ahead ? 0 : affordable_lookahead(&stream->desc);
  uint32_t wanted = most_guesses(stream) + depot->desc.slot_count * stream->lead_count;
  uint32_t count = (uint32_t)MIN(stream->reader->frame_count, wanted);
  stream->cells = ARENA_NEW(&stream->arena, cell, count);
  if (!stream->cells)
    return fail_memory(error);
  while (stream->cell_count < count) {
    cell *cell = &stream->cells[stream->cell_count++];
    cell->number = EMPTY;
    if (!stream->reader->brings_memory && !(is_put_off && stream->cell_count > 1))
      TRY(add_staging(stream, cell, error));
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

static weft_status open_stream(stream *stream, const sharing *shared, reader_opener *open,
                               weft_error *error) {
  const graph_pass *pass = shared->first;
  stream->desc.arena = &stream->arena;
  stream->desc.name = arena_text(&stream->arena, pass->desc.name);
  stream->desc.file = arena_text(&stream->arena, pass->file);
  stream->desc.shape = shared->shapes[0];
  stream->desc.shape.bytes = shared->cell_bytes;
  stream->origin = (weft_origin){arena_text(&stream->arena, pass->desc.origin.file), pass->desc.origin.line};
  stream->leads = arena_copy(&stream->arena, shared->leads, shared->lead_count, sizeof *shared->leads);
  stream->lead_count = shared->lead_count;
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
