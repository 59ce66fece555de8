#include "feed/readers/video.h"

#include "feed/frame_store.h"
#include "feed/readers/ranges.h"

/* A decoder serves one thread at a time, and is quickest in order. So cells queue for it, each with a ticket,
 * and one job at most is posted. */
typedef struct decoder_reader {
  reader reader;
  video_reader video;
  frame_store store;
  video_frame *frames; /* for each cell */
  uint32_t filling;    /* the cell that the job has taken up */
  video_route route;
  worker_job job;
  bool is_posted;
  uint64_t *tickets; /* for each cell: its place in the queue, or 0 */
  uint64_t last_ticket;
  uint32_t cell_count;
} decoder_reader;

static weft_status decode(const reader *reader, int64_t number, void *to, weft_error *error) {
  const decoder_reader *decoder = (const decoder_reader *)reader;
  video_frame *frame = &decoder->frames[decoder->filling];
  (void)to;
  TRY(decoder->video.module->read(decoder->video.decoder, number, frame, error));
  stream_point_cell(reader->stream, decoder->filling, frame_store_staging(frame->memory));
  stream_note_damage(reader->stream, decoder->filling, frame->damage);
  return WEFT_OK;
}

static void fill(decoder_reader *decoder, uint32_t cell) {
  decoder->filling = cell;
  stream_read_here(decoder->reader.stream, cell, decode);
  if (decoder->frames[cell].route.coder) {
    decoder->route = decoder->frames[cell].route;
    decoder->reader.route = &decoder->route;
  }
}

/* The lowest ticket; NULL if no cell is in the queue. */
static uint64_t *next_ticket(const decoder_reader *decoder) {
  uint64_t *next = NULL;
  for (uint64_t *each = decoder->tickets; each < decoder->tickets + decoder->cell_count; each++)
    if (*each && (!next || *each < *next))
      next = each;
  return next;
}

/* One frame to a job, so that more videos than threads take turns. */
static void work(worker_job *job) {
  decoder_reader *decoder = (decoder_reader *)((char *)job - offsetof(decoder_reader, job));
  const depot *depot = stream_describe(decoder->reader.stream)->depot;
  monitor_lock(depot->desc.monitor);
  uint64_t *ticket = next_ticket(decoder);
  if (ticket) {
    *ticket = 0;
    fill(decoder, (uint32_t)(ticket - decoder->tickets));
  }
  decoder->is_posted = next_ticket(decoder) != NULL;
  if (decoder->is_posted)
    workers_post(depot->readers, job);
  monitor_wake_waiters(depot->desc.monitor);
  monitor_unlock(depot->desc.monitor);
}

static bool add_cells(reader *reader, uint32_t count) {
  decoder_reader *decoder = (decoder_reader *)reader;
  arena *arena = stream_describe(reader->stream)->arena;
  decoder->tickets = ARENA_NEW(arena, uint64_t, count);
  decoder->frames = ARENA_NEW(arena, video_frame, count);
  decoder->cell_count = arena->failed ? 0 : count;
  return !arena->failed;
}

static void start(reader *reader, uint32_t cell, int64_t number) {
  decoder_reader *decoder = (decoder_reader *)reader;
  (void)number;
  decoder->tickets[cell] = ++decoder->last_ticket;
  if (!decoder->is_posted)
    workers_post(stream_describe(reader->stream)->depot->readers, &decoder->job);
  decoder->is_posted = true;
}

static bool withdraw(reader *reader, uint32_t cell) {
  uint64_t *ticket = &((decoder_reader *)reader)->tickets[cell];
  bool is_queued = *ticket != 0;
  *ticket = 0;
  return is_queued;
}

static bool is_busy(const reader *reader) {
  return ((const decoder_reader *)reader)->is_posted;
}

static void close_decoder(reader *reader) {
  decoder_reader *decoder = (decoder_reader *)reader;
  for (uint32_t cell = 0; cell < decoder->cell_count; cell++)
    decoder->video.module->release(&decoder->frames[cell]);
  video_close(&decoder->video);
  frame_store_close(&decoder->store);
}

static const reader_ops decoder_ops = {
    .add_cells = add_cells,
    .start = start,
    .withdraw = withdraw,
    .is_busy = is_busy,
    .close = close_decoder,
};

/* A reader of ranges takes the decoder's place, so that one is closed here. Its header stays in the arena. */
static weft_status open_raw(stream *stream, video_reader *video, reader **made, weft_error *error) {
  static const video_route route = {.coder = "none", .path = WEFT_PATH_STAGING};
  range_layout layout = {.offset = video->raw_offset,
                         .bytes = video->raw_bytes,
                         .stride = video->raw_stride,
                         .frame_count = video->facts.info.frames,
                         .header = video->facts.info.components,
                         .header_bytes = VIDEO_HEADER};
  video_close(video);
  TRY(ranges_open(stream, &layout, made, error));
  (*made)->route = &route;
  return WEFT_OK;
}

/* Hardware patches a damaged frame up without a word. */
static weft_decoder choose_decoder(const depot_desc *desc) {
  return desc->strict && desc->decoder == WEFT_DECODER_AUTO ? WEFT_DECODER_SOFTWARE : desc->decoder;
}

weft_status video_stream_open(stream *stream, const graph_pass *pass, reader **made, weft_error *error) {
  const stream_desc *desc = stream_describe(stream);
  decoder_reader *decoder = ARENA_NEW(desc->arena, decoder_reader, 1);
  if (!decoder)
    return fail_memory(error);
  video_reader *video = &decoder->video;
  decoder->reader = (reader){.ops = &decoder_ops, .stream = stream, .brings_memory = true};
  decoder->job.work = work;
  *made = &decoder->reader;
  TRY(video_open(desc->file, video, error));
  TRY(video_expect_room(&video->facts.info, desc->file, desc->shape.bytes, pass->desc.name, error));
  if (!video->decoder)
    return open_raw(stream, video, made, error);
  decoder->reader.frame_count = video->facts.info.frames;
  frame_store_init(&decoder->store, desc->depot, desc->shape.bytes);
  video->module->prepare(video->decoder, &decoder->store.offered, choose_decoder(&desc->depot->desc));
  return WEFT_OK;
}
