#include "feed/readers/piped.h"

#include "media/video_pipe.h"

#include <string.h>

/* More than a run counts. The pipe itself holds its last frame, once that is known. */
#define ENDLESS (INT64_C(1) << 40)

typedef struct piped_job {
  worker_job job;
  struct piped_reader *piped;
  pipe_claim claim;
} piped_job;

typedef struct piped_reader {
  reader reader;
  video_pipe *pipe;
  video_route route;
  piped_job *jobs; /* for each cell */
  uint32_t job_count;
} piped_reader;

static void work(worker_job *posted) {
  piped_job *job = (piped_job *)posted;
  piped_reader *piped = job->piped;
  stream *stream = piped->reader.stream;
  uint32_t cell = (uint32_t)(job - piped->jobs);
  monitor *monitor = stream_describe(stream)->depot->desc.monitor;
  video_damage damage = {0};
  weft_error error;
  weft_status status =
      video_pipe_copy(piped->pipe, &job->claim, stream_cell_data(stream, cell), &damage, &error);
  video_pipe_unclaim(piped->pipe, &job->claim);
  stream_note_damage(stream, cell, damage);
  monitor_lock(monitor);
  stream_end_read(stream, cell, status == WEFT_OK ? NULL : &error);
  monitor_unlock(monitor);
}

static bool add_cells(reader *reader, uint32_t count) {
  piped_reader *piped = (piped_reader *)reader;
  piped->jobs = ARENA_NEW(stream_describe(reader->stream)->arena, piped_job, count);
  while (piped->jobs && piped->job_count < count)
    piped->jobs[piped->job_count++] = (piped_job){.job.work = work, .piped = piped};
  return piped->jobs;
}

static void start(reader *reader, uint32_t cell, int64_t number) {
  piped_reader *piped = (piped_reader *)reader;
  video_pipe_claim(piped->pipe, &piped->jobs[cell].claim, number);
  workers_post(stream_describe(reader->stream)->depot->readers, &piped->jobs[cell].job);
}

static void cancel(reader *reader) {
  piped_reader *piped = (piped_reader *)reader;
  for (uint32_t cell = 0; cell < piped->job_count; cell++)
    video_pipe_cancel(&piped->jobs[cell].claim);
}

static void close_piped(reader *reader) {
  video_pipe_return(((piped_reader *)reader)->pipe);
}

static const reader_ops piped_ops = {
    .add_cells = add_cells,
    .start = start,
    .cancel = cancel,
    .close = close_piped,
};

static weft_status await_first(const piped_reader *piped, const stream_desc *desc, weft_error *error) {
  double timeout = monitor_timeout(desc->depot->desc.monitor);
  weft_video_arrivals arrivals;
  TRY(video_pipe_await(piped->pipe, 0, timeout, &arrivals, error));
  if (arrivals.frames)
    return WEFT_OK;
  return fail(error, WEFT_TIMEOUT, NOWHERE,
              "\"%s\" has sent no frame in %g s; check what writes to it, or raise the timeout", desc->file,
              timeout);
}

weft_status piped_open(stream *stream, const graph_pass *pass, reader **made, weft_error *error) {
  const stream_desc *desc = stream_describe(stream);
  weft_decoder choice = desc->depot->desc.decoder;
  piped_reader *piped = ARENA_NEW(desc->arena, piped_reader, 1);
  if (!piped)
    return fail_memory(error);
  piped->reader = (reader){.ops = &piped_ops,
                           .stream = stream,
                           .frame_count = ENDLESS,
                           .reads_ahead = true,
                           .route = &piped->route};
  *made = &piped->reader;
  TRY(video_pipe_take(desc->file, &piped->pipe, error));
  TRY(await_first(piped, desc, error));
  piped->route = (video_route){.coder = video_pipe_coder(piped->pipe), .path = WEFT_PATH_COPY};
  /* Software could not take over from hardware, for that means going back to a key frame. */
  if (choice != WEFT_DECODER_AUTO && choice != WEFT_DECODER_SOFTWARE &&
      strcmp(piped->route.coder, "none") != 0)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" is a pipe, which only software decodes",
                desc->file);
  return video_expect_room(&video_pipe_facts(piped->pipe)->info, desc->file, desc->shape.bytes,
                           pass->desc.name, error);
}
