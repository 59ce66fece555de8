#include "feed/stream.h"

#include "base/clock.h"
#include "base/hash.h"
#include "media/video.h"
#include <stdlib.h>

/* Every how many frames a stream is still taken to be stepping through, as a device that shares them does. */
enum { LONGEST_STEP = 16 };

typedef struct cell {
  worker_job job;
  stream *stream;
  gpu_patch patch;
  load_span span;
  load_job load;
  int64_t number;               /* that it holds or is reading; -1 for none */
  uint64_t ticket;              /* its place in the decoder's queue; 0 if it is not there */
  uint64_t awaited_by, used_by; /* frames */
  double started;
  atomic_bool busy;
} cell;

struct stream {
  shelved shelved;
  arena arena;
  depot *depot;
  const char *name, *file;
  weft_origin origin;
  uint64_t stamp;
  weft_plane plane;
  int64_t count, last, last_step;
  weft_picture_info picture; /* it has one of this, a decoder, or a source */
  video_reader video;
  load_span range; /* of frame 0, with no `to` */
  uint64_t stride;
  weft_queue *queue;
  cell *cells;
  uint32_t cell_count, lookahead;
  worker_job decoding;
  uint64_t tickets;
  bool is_decoding, closing;
  weft_error failure; /* the last */
};

static bool is_pictures(const weft_graph *graph, const graph_pass *pass) {
  return !pass->transfer && !graph_viewed(graph, pass->to)->is_buffer;
}

uint64_t stream_stamp(const weft_graph *graph, const graph_pass *pass) {
  weft_picture_info picture;
  struct stat status;
  if (is_pictures(graph, pass))
    return weft_picture_probe(pass->file, &picture, NULL) == WEFT_OK ? picture.stamp : 0;
  return stat(pass->file, &status) == 0 ? file_stamp(&status) : 0;
}

/* A frame that fails ahead of its time is tried again when it is due. Under the lock. */
static void end_cell(cell *cell, const weft_error *error) {
  stream *stream = cell->stream;
  if (error) {
    cell->number = -1;
    stream->failure = *error;
    error_locate(&stream->failure, stream->origin);
  }
  depot_trace(stream->depot, "load", stream->name, cell->started);
  if (error && cell->awaited_by)
    depot_tell(stream->depot, cell->awaited_by, &stream->failure);
  cell->busy = false;
  depot_tell(stream->depot, 0, NULL);
}

static void end_load(load_job *job, weft_batch_status status, const weft_error *error) {
  static const weft_error cancelled = {WEFT_IO, .message = "the run is closing"};
  cell *cell = job->context;
  uv_mutex_t *lock = cell->stream->depot->lock;
  uv_mutex_lock(lock);
  end_cell(cell, status == WEFT_BATCH_FAILED ? error : status == WEFT_BATCH_CANCELLED ? &cancelled : NULL);
  uv_mutex_unlock(lock);
}

static weft_status read_cell(const cell *cell, weft_error *error) {
  const stream *stream = cell->stream;
  weft_plane plane = stream->plane;
  char path[PATH_MAX];
  plane.data = gpu_staging_data(cell->patch.staging);
  if (stream->video.decoder)
    return stream->video.module->read(stream->video.decoder, cell->number, plane.data, error);
  bool numbered = stream->picture.sequence &&
                  weft_sequence_path(stream->file, stream->picture.first + cell->number, path, sizeof path);
  return weft_picture_read(numbered ? path : stream->file, &plane, error);
}

/* Under the lock, which it lets go of meanwhile. */
static void fill_cell(cell *cell) {
  uv_mutex_t *lock = cell->stream->depot->lock;
  bool closing = cell->stream->closing;
  weft_error error;
  uv_mutex_unlock(lock);
  cell->started = clock_seconds();
  bool failed = !closing && read_cell(cell, &error);
  uv_mutex_lock(lock);
  end_cell(cell, failed ? &error : NULL);
}

static void read_picture(worker_job *job) {
  uv_mutex_t *lock = ((cell *)job)->stream->depot->lock;
  uv_mutex_lock(lock);
  fill_cell((cell *)job);
  uv_mutex_unlock(lock);
}

static cell *next_to_decode(const stream *stream) {
  cell *next = NULL;
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++)
    next = each->ticket && (!next || each->ticket < next->ticket) ? each : next;
  return next;
}

/* One frame to a job, so that more videos than threads take turns. */
static void decode(worker_job *job) {
  stream *stream = (struct stream *)((char *)job - offsetof(struct stream, decoding));
  depot *depot = stream->depot;
  uv_mutex_lock(depot->lock);
  cell *next = next_to_decode(stream);
  if (next) {
    next->ticket = 0;
    fill_cell(next);
  }
  stream->is_decoding = next_to_decode(stream);
  if (stream->is_decoding)
    workers_post(depot->readers, job);
  uv_cond_broadcast(&depot->progress);
  uv_mutex_unlock(depot->lock);
}

static void start_cell(stream *stream, cell *cell, int64_t number) {
  cell->number = number;
  cell->awaited_by = 0;
  cell->busy = true;
  if (stream->range.source) {
    cell->started = clock_seconds();
    cell->span.offset = stream->range.offset + (uint64_t)number * stream->stride;
    load_start(stream->queue, &cell->load);
  } else if (!stream->video.decoder) {
    workers_post(stream->depot->readers, &cell->job);
  } else {
    cell->ticket = ++stream->tickets;
    if (!stream->is_decoding)
      workers_post(stream->depot->readers, &stream->decoding);
    stream->is_decoding = true;
  }
}

static cell *cell_with(const stream *stream, int64_t number) {
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++)
    if (each->number == number)
      return each;
  return NULL;
}

/* An empty one, else one outside the frames `from` to `to`, else with `any` whichever is idle. */
static cell *free_cell(const stream *stream, uint64_t settled, int64_t from, int64_t to, bool any) {
  cell *best = NULL;
  int best_rank = !any;
  for (cell *each = stream->cells; each < stream->cells + stream->cell_count; each++) {
    int rank = each->busy || each->used_by > settled      ? 0
               : each->number < 0                         ? 3
               : each->number < from || each->number > to ? 2
                                                          : 1;
    best = rank > best_rank ? each : best;
    best_rank = MAX(rank, best_rank);
  }
  return best;
}

/* No more than `lookahead` cells are ever busy for no frame, so a frame that may start finds one free. */
static void read_ahead(stream *stream, int64_t number, int64_t step, uint64_t settled) {
  int64_t end = MIN(number + step * stream->lookahead, stream->count - 1);
  uint32_t ahead = 0;
  for (const cell *each = stream->cells; each < stream->cells + stream->cell_count; each++)
    ahead += each->busy && each->used_by <= settled;
  for (int64_t next = number + step; next <= end && ahead < stream->lookahead; next += step) {
    cell *cell = cell_with(stream, next) ? NULL : free_cell(stream, settled, number, end, false);
    if (cell)
      start_cell(stream, cell, next);
    ahead += cell != NULL;
  }
}

static int64_t number_for(const stream *stream, int64_t index) {
  return MIN(MAX(index, 0), stream->count - 1);
}

uint64_t stream_contents(const stream *stream, int64_t index) {
  return HASH(stream->stamp, number_for(stream, index));
}

stream_frame stream_demand(stream *stream, int64_t index, uint64_t serial, uint64_t settled) {
  int64_t number = number_for(stream, index), step = number - stream->last;
  cell *cell = cell_with(stream, number);
  for (struct cell *each = stream->cells; !cell && each < stream->cells + stream->cell_count; each++)
    if (each->ticket && each->used_by <= settled) {
      each->ticket = 0;
      each->busy = false;
      each->number = -1;
    }
  if (!cell) {
    cell = free_cell(stream, settled, number, number + stream->lookahead, true);
    start_cell(stream, cell, number);
  }
  cell->awaited_by = cell->awaited_by ? cell->awaited_by : serial;
  cell->used_by = serial;
  read_ahead(stream, number, step == stream->last_step && step > 0 && step <= LONGEST_STEP ? step : 1,
             settled);
  stream->last = number;
  stream->last_step = step;
  return (stream_frame){&cell->patch, &cell->busy};
}

static bool is_idle(const stream *stream) {
  bool idle = !stream->is_decoding;
  for (uint32_t i = 0; i < stream->cell_count; i++)
    idle &= !stream->cells[i].busy;
  return idle;
}

static void await_idle(const stream *stream) {
  while (!is_idle(stream))
    uv_cond_wait(&stream->depot->progress, stream->depot->lock);
}

static bool is_still(const stream *stream) {
  return stream->picture.width && !stream->picture.sequence;
}

weft_status stream_settle(stream *stream, weft_error *error) {
  if (!is_still(stream))
    return WEFT_OK;
  uv_mutex_lock(stream->depot->lock);
  await_idle(stream);
  uv_mutex_unlock(stream->depot->lock);
  return stream->failure.code ? error_copy(error, &stream->failure) : WEFT_OK;
}

static void destroy(shelved *item) {
  stream *stream = (struct stream *)item;
  uv_mutex_lock(stream->depot->lock);
  stream->closing = true;
  for (uint32_t i = 0; i < stream->cell_count; i++)
    load_cancel(stream->depot->loader, &stream->cells[i].load);
  await_idle(stream);
  uv_mutex_unlock(stream->depot->lock);
  for (uint32_t i = 0; i < stream->cell_count; i++)
    gpu_resource_release(stream->cells[i].patch.staging);
  weft_source_destroy(stream->range.source);
  video_close(&stream->video);
  arena_free(&stream->arena);
}

static weft_status open_pictures(stream *stream, weft_error *error) {
  weft_plane *plane = &stream->plane;
  const weft_picture_info *file = &stream->picture;
  TRY(weft_picture_probe(stream->file, &stream->picture, error));
  plane->format = plane->format == WEFT_FORMAT_SRGBA8 ? WEFT_FORMAT_RGBA8 : plane->format;
  stream->count = file->last - file->first + 1;
  if (file->width != plane->width || file->height != plane->height || file->format != plane->format ||
      plane->layers != 1)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %ux%u in %s; pass \"%s\" must upload it to such an image", stream->file,
                file->width, file->height, weft_format_describe(file->format)->name, stream->name);
  return WEFT_OK;
}

static weft_status open_video(stream *stream, weft_error *error) {
  const video_reader *video = &stream->video;
  TRY(video_open(stream->file, &stream->video, error));
  if (video->info.bytes != stream->plane.bytes)
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "a frame of \"%s\" has %llu bytes; pass \"%s\" must upload it to such a buffer", stream->file,
                (unsigned long long)video->info.bytes, stream->name);
  stream->count = video->info.frames;
  stream->range = (load_span){.offset = video->raw_offset, .bytes = video->raw_bytes};
  stream->stride = video->raw_stride;
  return video->decoder ? WEFT_OK : weft_source_open(stream->file, NULL, &stream->range.source, error);
}

static weft_status open_ranges(stream *stream, const graph_transfer *transfer, weft_error *error) {
  load_span *range = &stream->range;
  *range = (load_span){.offset = transfer->offset, .bytes = stream->plane.bytes};
  TRY(weft_source_open(stream->file, transfer->entry, &range->source, error));
  TRY(source_check(range->source, range->offset, range->bytes, error));
  uint64_t spare = weft_source_bytes(range->source) - range->offset - range->bytes;
  stream->count = transfer->stride ? (int64_t)(spare / transfer->stride) + 1 : 1;
  stream->stride = transfer->stride;
  stream->queue = stream->depot->queues[transfer->priority];
  return WEFT_OK;
}

/* Reading ahead may take an eighth of the machine's memory for one stream. */
static weft_status add_cells(stream *stream, weft_error *error) {
  const depot *depot = stream->depot;
  uint64_t allowed = uv_get_constrained_memory(),
           memory = MIN(uv_get_total_memory(), allowed ? allowed : UINT64_MAX);
  stream->lookahead = (uint32_t)MIN(depot->lookahead, memory / 8 / stream->plane.bytes);
  uint32_t count = (uint32_t)MIN(stream->count, stream->lookahead + depot->slot_count);
  if (!(stream->cells = ARENA_NEW(&stream->arena, cell, count)))
    return fail_memory(error);
  for (cell *each = stream->cells; stream->cell_count < count; each++, stream->cell_count++) {
    *each = (cell){{.work = read_picture},
                   stream,
                   {.bytes = stream->plane.bytes},
                   stream->range,
                   {&each->span, 1, .on_end = end_load, .context = each},
                   .number = -1};
    TRY(gpu_staging_create(depot->device, STAGING_UPLOAD, stream->plane.bytes, &each->patch.staging, error));
    size_t header = stream->video.raw_bytes ? VIDEO_HEADER : 0;
    each->span.to =
        (char *)memcpy(gpu_staging_data(each->patch.staging), stream->video.info.components, header) + header;
  }
  return WEFT_OK;
}

weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, shelved **item,
                        weft_error *error) {
  weft_plane plane = graph_view_plane(graph, pass->to);
  uint64_t stamp = stream_stamp(graph, pass);
  uint64_t key = hash_text(HASH(graph_hash_pass(graph, pass), stamp, plane.bytes, plane.width, plane.format),
                           pass->desc.name);
  bool made;
  stream *stream = shelf_take(depot, key, sizeof *stream, destroy, &made);
  *item = (shelved *)stream;
  if (!stream || !made)
    return stream ? WEFT_OK : fail_memory(error);
  *stream = (struct stream){stream->shelved,
                            .depot = depot,
                            .stamp = stamp,
                            .plane = plane,
                            .queue = depot->queues[WEFT_PRIORITY_NORMAL],
                            .decoding.work = decode};
  stream->name = arena_text(&stream->arena, pass->desc.name);
  stream->file = arena_text(&stream->arena, pass->file);
  stream->origin = (weft_origin){arena_text(&stream->arena, pass->desc.origin.file), pass->desc.origin.line};
  if (stream->arena.failed)
    return fail_memory(error);
  TRY(pass->transfer ? open_ranges(stream, pass->transfer, error)
                     : (is_pictures(graph, pass) ? open_pictures : open_video)(stream, error));
  TRY(add_cells(stream, error));
  if (is_still(stream))
    start_cell(stream, stream->cells, 0);
  return WEFT_OK;
}
