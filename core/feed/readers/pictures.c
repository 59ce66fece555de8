#include "feed/readers/pictures.h"

#include "weft/picture.h"

#include <limits.h>

typedef struct picture_job {
  worker_job job;
  stream *stream;
  uint32_t cell;
} picture_job;

typedef struct picture_reader {
  reader reader;
  weft_picture_info info;
  picture_job *jobs; /* for each cell */
} picture_reader;

static weft_status decode(const reader *reader, int64_t number, void *to, weft_error *error) {
  const weft_picture_info *info = &((const picture_reader *)reader)->info;
  const stream_desc *desc = stream_describe(reader->stream);
  weft_plane plane = desc->shape;
  plane.format = info->format;
  plane.data = to;
  char path[PATH_MAX];
  bool numbered = info->sequence && weft_sequence_path(desc->file, info->first + number, path, sizeof path);
  return weft_picture_read(numbered ? path : desc->file, &plane, error);
}

static void work(worker_job *job) {
  const picture_job *picture = (picture_job *)job;
  monitor *monitor = stream_describe(picture->stream)->depot->desc.monitor;
  monitor_lock(monitor);
  stream_read_here(picture->stream, picture->cell, decode);
  monitor_unlock(monitor);
}

static bool add_cells(reader *reader, uint32_t count) {
  picture_reader *pictures = (picture_reader *)reader;
  pictures->jobs = ARENA_NEW(stream_describe(reader->stream)->arena, picture_job, count);
  for (uint32_t cell = 0; pictures->jobs && cell < count; cell++)
    pictures->jobs[cell] = (picture_job){.job.work = work, .stream = reader->stream, .cell = cell};
  return pictures->jobs;
}

static void start(reader *reader, uint32_t cell, int64_t number) {
  (void)number;
  workers_post(stream_describe(reader->stream)->depot->readers, &((picture_reader *)reader)->jobs[cell].job);
}

static const reader_ops picture_ops = {.add_cells = add_cells, .start = start};

/* An sRGB image takes the same bytes as a plain one. */
static bool fits(const weft_picture_info *info, const weft_plane *shape) {
  weft_format format = shape->format == WEFT_FORMAT_SRGBA8 ? WEFT_FORMAT_RGBA8 : shape->format;
  return info->width == shape->width && info->height == shape->height && info->format == format &&
         shape->layers == 1;
}

weft_status pictures_open(stream *stream, const graph_pass *pass, reader **made, weft_error *error) {
  const stream_desc *desc = stream_describe(stream);
  picture_reader *pictures = ARENA_NEW(desc->arena, picture_reader, 1);
  if (!pictures)
    return fail_memory(error);
  weft_picture_info *info = &pictures->info;
  TRY(weft_picture_probe(desc->file, info, error));
  if (!fits(info, &desc->shape))
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %ux%u in %s; pass \"%s\" must upload it to such an image", desc->file, info->width,
                info->height, weft_format_describe(info->format)->name, pass->desc.name);
  pictures->reader = (reader){.ops = &picture_ops,
                              .stream = stream,
                              .frame_count = info->last - info->first + 1,
                              .is_still = !info->sequence};
  *made = &pictures->reader;
  return WEFT_OK;
}

uint64_t pictures_stamp(const char *path) {
  weft_picture_info info;
  return weft_picture_probe(path, &info, NULL) == WEFT_OK ? info.stamp : 0;
}
