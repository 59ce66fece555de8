#include "feed/readers/ranges.h"

#include <string.h>

typedef struct range_job {
  load_job load;
  load_span span;
  stream *stream;
  uint32_t cell;
} range_job;

typedef struct range_reader {
  reader reader;
  range_layout layout;
  weft_source *source;
  range_job *jobs; /* for each cell */
  uint32_t job_count;
} range_reader;

static void end_load(load_job *load, weft_batch_status status, const weft_error *error) {
  static const weft_error cancelled = {.code = WEFT_IO, .message = "the run is closing"};
  const range_job *job = (range_job *)load;
  monitor *monitor = stream_describe(job->stream)->depot->desc.monitor;
  if (status != WEFT_BATCH_FAILED)
    error = status == WEFT_BATCH_CANCELLED ? &cancelled : NULL;
  monitor_lock(monitor);
  stream_end_read(job->stream, job->cell, error);
  monitor_unlock(monitor);
}

static void add_job(range_reader *ranges, uint32_t cell) {
  const range_layout *layout = &ranges->layout;
  range_job *job = &ranges->jobs[cell];
  char *data = stream_cell_data(ranges->reader.stream, cell);
  if (layout->header)
    memcpy(data, layout->header, layout->header_bytes);
  job->load = (load_job){.spans = &job->span, .span_count = 1, .on_end = end_load};
  job->span =
      (load_span){.source = ranges->source, .bytes = layout->bytes, .to = data + layout->header_bytes};
  job->stream = ranges->reader.stream;
  job->cell = cell;
}

static bool add_cells(reader *reader, uint32_t count) {
  range_reader *ranges = (range_reader *)reader;
  ranges->jobs = ARENA_NEW(stream_describe(reader->stream)->arena, range_job, count);
  while (ranges->jobs && ranges->job_count < count)
    add_job(ranges, ranges->job_count++);
  return ranges->jobs;
}

static void start(reader *reader, uint32_t cell, int64_t number) {
  const range_reader *ranges = (range_reader *)reader;
  range_job *job = &ranges->jobs[cell];
  job->span.offset = ranges->layout.offset + (uint64_t)number * ranges->layout.stride;
  load_start(stream_describe(reader->stream)->depot->queues[ranges->layout.priority], &job->load);
}

static void cancel(reader *reader) {
  const range_reader *ranges = (range_reader *)reader;
  for (uint32_t cell = 0; cell < ranges->job_count; cell++)
    load_cancel(stream_describe(reader->stream)->depot->loader, &ranges->jobs[cell].load);
}

static void close_ranges(reader *reader) {
  weft_source_destroy(((range_reader *)reader)->source);
}

static const reader_ops range_ops = {
    .add_cells = add_cells,
    .start = start,
    .cancel = cancel,
    .close = close_ranges,
};

static weft_status count_frames(range_reader *ranges, weft_error *error) {
  const range_layout *layout = &ranges->layout;
  TRY(source_check(ranges->source, layout->offset, layout->bytes, error));
  uint64_t spare = weft_source_bytes(ranges->source) - layout->offset - layout->bytes;
  ranges->reader.frame_count = layout->stride ? (int64_t)(spare / layout->stride) + 1 : 1;
  return WEFT_OK;
}

weft_status ranges_open(stream *stream, const range_layout *layout, reader **made, weft_error *error) {
  const stream_desc *desc = stream_describe(stream);
  range_reader *ranges = ARENA_NEW(desc->arena, range_reader, 1);
  if (!ranges)
    return fail_memory(error);
  ranges->reader = (reader){.ops = &range_ops, .stream = stream, .frame_count = layout->frame_count};
  ranges->layout = *layout;
  *made = &ranges->reader;
  TRY(weft_source_open(desc->file, layout->entry, &ranges->source, error));
  return layout->frame_count ? WEFT_OK : count_frames(ranges, error);
}
