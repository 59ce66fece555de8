/* Writing OpenEXR: the library's core lays out the file, and is handed chunks that are zipped already. */
#include "media/bands.h"
#include "media/codec.h"
#include "media/exr/lines.h"
#include "media/exr/setup.h"
#include "media/exr/zip.h"

#include <errno.h>
#include <string.h>

enum { CHUNK_ROWS = 16 }; /* as the format fixes it for ZIP */

typedef struct exr_writer {
  const encoding *job;
  exr_context_t file;
  uint64_t position; /* of the stream */
  int refusal;       /* errno, once the stream has failed */
  size_t row_bytes;
} exr_writer;

typedef struct chunk_scratch {
  deflater deflater;
  const uint8_t *result;
  size_t result_bytes;
  uint8_t buffers[]; /* the chunk, as much again to work in, and the zipped chunk */
} chunk_scratch;

static weft_status checked(const exr_writer *writer, exr_result_t result, weft_error *error) {
  if (result == EXR_ERR_SUCCESS)
    return WEFT_OK;
  const char *reason = writer->refusal ? strerror(writer->refusal) : exr_get_default_error_message(result);
  return encoding_failed_in(writer->job, error, reason);
}

static int64_t write_bytes(exr_const_context_t file, void *user, const void *data, uint64_t bytes,
                           uint64_t offset, exr_stream_error_func_ptr_t report) {
  (void)file, (void)report;
  exr_writer *writer = user;
  FILE *stream = writer->job->stream;
  bool is_there = offset == writer->position || fseeko(stream, (off_t)offset, SEEK_SET) == 0;
  if (!is_there || fwrite(data, 1, bytes, stream) != bytes) {
    writer->refusal = errno;
    clearerr(stream); /* as encoding_write does */
    return -1;
  }
  writer->position = offset + bytes;
  return (int64_t)bytes;
}

static exr_result_t add_primaries(exr_context_t file, int part, weft_space space) {
  const double *xy = weft_space_primaries(space);
  if (xy == weft_space_primaries(WEFT_SPACE_LINEAR))
    return EXR_ERR_SUCCESS;
  exr_attr_chromaticities_t primaries = {(float)xy[0], (float)xy[1], (float)xy[2], (float)xy[3],
                                         (float)xy[4], (float)xy[5], (float)xy[6], (float)xy[7]};
  return exr_attr_set_chromaticities(file, part, "chromaticities", &primaries);
}

static exr_result_t write_header(exr_context_t file, const weft_plane *from) {
  static const char *const names[] = {"A", "B", "G", "R"};
  exr_pixel_type_t type = from->format == WEFT_FORMAT_RGBA16F ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
  int part = 0;
  exr_result_t result = exr_add_part(file, NULL, EXR_STORAGE_SCANLINE, &part);
  if (!result)
    result = exr_initialize_required_attr_simple(file, part, (int32_t)from->width, (int32_t)from->height,
                                                 EXR_COMPRESSION_ZIP);
  for (size_t i = 0; !result && i < COUNT_OF(names); i++)
    result = exr_add_channel(file, part, names[i], type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
  if (!result)
    result = add_primaries(file, part, from->space);
  return result ? result : exr_write_header(file);
}

static weft_status zip_chunk(void *context, const band *band) {
  const exr_writer *writer = context;
  const weft_plane *from = writer->job->from;
  chunk_scratch *scratch = band->scratch;
  size_t bytes = band->rows * writer->row_bytes, value_bytes = weft_format_describe(from->format)->bytes / 4;
  uint8_t *chunk = scratch->buffers, *spare = chunk + bytes, *zipped = spare + bytes;
  for (uint32_t y = 0; y < band->rows; y++)
    exr_separate(plane_row(from, band->top + y), from->width, value_bytes, chunk + y * writer->row_bytes);
  size_t zipped_bytes = exr_zip(&scratch->deflater, (exr_chunk){chunk, bytes, value_bytes}, spare, zipped);
  bool has_shrunk = zipped_bytes > 0 && zipped_bytes < bytes;
  scratch->result = has_shrunk ? zipped : chunk;
  scratch->result_bytes = has_shrunk ? zipped_bytes : bytes;
  return WEFT_OK;
}

static weft_status write_chunk(void *context, const band *band) {
  const exr_writer *writer = context;
  const chunk_scratch *scratch = band->scratch;
  exr_result_t result =
      exr_write_scanline_chunk(writer->file, 0, (int)band->top, scratch->result, scratch->result_bytes);
  return checked(writer, result, band->error);
}

static weft_status write_picture(exr_writer *writer) {
  const encoding *job = writer->job;
  TRY(checked(writer, write_header(writer->file, job->from), job->error));
  size_t chunk_bytes = CHUNK_ROWS * writer->row_bytes;
  bands_desc chunks = {.height = job->from->height,
                       .band_rows = CHUNK_ROWS,
                       .scratch_bytes = sizeof(chunk_scratch) + 2 * chunk_bytes + exr_zip_bound(chunk_bytes),
                       .steps = {{.work = zip_chunk}, {.work = write_chunk, .in_order = true}},
                       .context = writer};
  return bands_run(&chunks, job->error);
}

weft_status encode_exr(const encoding *job) {
  exr_writer writer = {.job = job, .row_bytes = weft_format_bytes(job->from->format, job->from->width, 1)};
  exr_context_initializer_t setup = exr_quiet_setup();
  setup.user_data = &writer;
  setup.write_fn = write_bytes;
  TRY(checked(&writer, exr_start_write(&writer.file, job->path, EXR_WRITE_FILE_DIRECTLY, &setup),
              job->error));
  weft_status status = write_picture(&writer);
  exr_result_t finished = exr_finish(&writer.file);
  return status ? status : checked(&writer, finished, job->error);
}
