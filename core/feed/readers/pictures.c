#include "feed/readers/pictures.h"

#include "graph/reading.h"
#include "weft/container.h"

#include <limits.h>

typedef struct picture_job {
  worker_job job;
  stream *stream;
  uint32_t cell;
} picture_job;

typedef struct picture_reader {
  reader reader;
  weft_picture_info info; /* of any layer */
  weft_picture_layer *layers;
  weft_plane *planes;     /* for each layer, with no data */
  weft_container *wholes; /* in place of those two, if the files are read whole; else NULL */
  uint64_t *places;       /* of each in a cell */
  uint32_t layer_count;
  picture_job *jobs; /* for each cell */
} picture_reader;

static weft_status read_layers(const picture_reader *pictures, const char *path, char *to,
                               weft_error *error) {
  weft_plane planes[MOST_SHARERS];
  for (uint32_t i = 0; i < pictures->layer_count; i++) {
    planes[i] = pictures->planes[i];
    planes[i].data = to + pictures->places[i];
  }
  return weft_picture_read_layers(path, pictures->layers, planes, pictures->layer_count, error);
}

static weft_status read_wholes(const picture_reader *pictures, const char *path, char *to,
                               weft_error *error) {
  for (uint32_t i = 0; i < pictures->layer_count; i++) {
    weft_container whole = pictures->wholes[i];
    whole.data = to + pictures->places[i];
    TRY(weft_container_read(path, &whole, error));
  }
  return WEFT_OK;
}

static weft_status decode(const reader *reader, int64_t number, void *to, weft_error *error) {
  const picture_reader *pictures = (const picture_reader *)reader;
  const weft_picture_info *info = &pictures->info;
  const char *file = stream_describe(reader->stream)->file;
  char path[PATH_MAX];
  bool numbered = info->sequence && weft_sequence_path(file, info->first + number, path, sizeof path);
  return (pictures->wholes ? read_wholes : read_layers)(pictures, numbered ? path : file, to, error);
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

static weft_status add_layer(picture_reader *pictures, const stream_desc *desc, weft_error *error) {
  uint32_t index = pictures->layer_count++;
  weft_picture_info *info = &pictures->info;
  weft_plane *plane = &pictures->planes[index];
  TRY(weft_picture_probe_layer(desc->file, &desc->shared->layers[index], info, NULL, NULL, error));
  if (!fits(info, plane))
    return fail(error, WEFT_BAD_FILE, NOWHERE,
                "\"%s\" is %ux%u in %s; pass \"%s\" must upload it to such an image", desc->file, info->width,
                info->height, weft_format_describe(info->format)->name, desc->name);
  plane->format = info->format;
  pictures->layers[index] = reading_copy_layer(desc->arena, desc->shared->layers[index]);
  return desc->arena->failed ? fail_memory(error) : WEFT_OK;
}

/* A plane does not tell layers from slices, so the first file does. Reading checks the rest of the shape. */
static weft_status add_wholes(picture_reader *pictures, const stream_desc *desc, weft_error *error) {
  const sharing *shared = desc->shared;
  char path[PATH_MAX];
  weft_container first;
  TRY(weft_picture_probe(desc->file, &pictures->info, error));
  bool numbered =
      pictures->info.sequence && weft_sequence_path(desc->file, pictures->info.first, path, sizeof path);
  TRY(weft_container_probe(numbered ? path : desc->file, &first, error));
  if (!(pictures->wholes = ARENA_NEW(desc->arena, weft_container, shared->layer_count)))
    return fail_memory(error);
  for (uint32_t i = 0; i < shared->layer_count; i++) {
    const weft_plane *plane = &shared->shapes[i];
    pictures->wholes[i] = (weft_container){.width = plane->width,
                                           .height = plane->height,
                                           .slices = first.slices ? plane->layers : 0,
                                           .layers = first.slices ? 1 : plane->layers,
                                           .mips = shared->mips[i],
                                           .format = plane->format};
  }
  pictures->layer_count = shared->layer_count;
  return WEFT_OK;
}

weft_status pictures_open(stream *stream, const graph_pass *pass, reader **made, weft_error *error) {
  const stream_desc *desc = stream_describe(stream);
  const sharing *shared = desc->shared;
  picture_reader *pictures = ARENA_NEW(desc->arena, picture_reader, 1);
  if (!pictures)
    return fail_memory(error);
  pictures->layers = ARENA_NEW(desc->arena, weft_picture_layer, shared->layer_count);
  pictures->planes = arena_copy(desc->arena, shared->shapes, shared->layer_count, sizeof *shared->shapes);
  pictures->places = arena_copy(desc->arena, shared->places, shared->layer_count, sizeof *shared->places);
  if (desc->arena->failed)
    return fail_memory(error);
  if (reading_of(pass)->whole)
    TRY(add_wholes(pictures, desc, error));
  while (pictures->layer_count < shared->layer_count)
    TRY(add_layer(pictures, desc, error));
  const weft_picture_info *info = &pictures->info;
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
