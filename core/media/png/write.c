/* Writing PNG. libpng writes all but the pixels, of which each band is deflated alone and becomes a chunk. */
#include "media/bands.h"
#include "media/codec.h"
#include "media/deflate.h"
#include "media/png/chunks.h"
#include "media/png/filters.h"
#include "media/png/trap.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

/* Around a chunk's data: its length and type, and its CRC. */
enum { CHUNK_HEAD = 8, CHUNK_TAIL = 4 };

typedef struct png_writer {
  const encoding *job;
  row_shape shape;
  uint32_t checksum; /* of the rows so far, as zlib wants it after the last */
} png_writer;

typedef struct band_scratch {
  deflater deflater;
  uint32_t checksum; /* of the band's own rows */
  uint8_t *chunk;
  size_t chunk_bytes;
  uint8_t buffers[]; /* the filtered rows, and then the chunk */
} band_scratch;

/* Returns the chunk's whole size. */
static size_t frame_chunk(uint8_t *chunk, size_t data_bytes) {
  uint8_t *type = put_big_endian(chunk, (uint32_t)data_bytes);
  memcpy(type, (uint8_t[]){'I', 'D', 'A', 'T'}, 4);
  put_big_endian(chunk + CHUNK_HEAD + data_bytes, libdeflate_crc32(0, type, 4 + data_bytes));
  return CHUNK_HEAD + data_bytes + CHUNK_TAIL;
}

/* Returns how many bytes that makes. */
static size_t filter_rows(const png_writer *writer, uint32_t top, uint32_t rows, uint8_t *to) {
  const weft_plane *from = writer->job->from;
  size_t step = row_bytes(writer->shape);
  for (uint32_t y = top; y < top + rows; y++)
    row_filter(writer->shape, plane_row(from, y), y ? plane_row(from, y - 1) : NULL, to + (y - top) * step);
  return rows * step;
}

static weft_status deflate_band(void *context, const band *band) {
  const png_writer *writer = context;
  band_scratch *scratch = band->scratch;
  deflate_piece piece = {.data = scratch->buffers,
                         .bytes = filter_rows(writer, band->top, band->rows, scratch->buffers),
                         .is_first = band->index == 0,
                         .is_last = band->is_last};
  scratch->checksum = libdeflate_adler32(1, piece.data, piece.bytes);
  scratch->chunk = scratch->buffers + piece.bytes;
  size_t bytes = deflate_write(&scratch->deflater, piece, scratch->chunk + CHUNK_HEAD);
  scratch->chunk_bytes = frame_chunk(scratch->chunk, bytes);
  return bytes ? WEFT_OK : encoding_failed_in(writer->job, band->error, "its pixels could not be deflated");
}

static weft_status write_band(void *context, const band *band) {
  png_writer *writer = context;
  band_scratch *scratch = band->scratch;
  z_off_t bytes = (z_off_t)(band->rows * row_bytes(writer->shape));
  writer->checksum = (uint32_t)adler32_combine(writer->checksum, scratch->checksum, bytes);
  if (band->is_last) {
    uint8_t *end = put_big_endian(scratch->chunk + scratch->chunk_bytes - CHUNK_TAIL, writer->checksum);
    scratch->chunk_bytes = frame_chunk(scratch->chunk, (size_t)(end - scratch->chunk) - CHUNK_HEAD);
  }
  return encoding_write(writer->job, scratch->chunk, scratch->chunk_bytes, band->error);
}

static weft_status write_pixels(const encoding *job) {
  const weft_plane *from = job->from;
  row_shape shape = {from->width, 4, weft_format_describe(from->format)->bytes / 4};
  png_writer writer = {.job = job, .shape = shape, .checksum = 1};
  uint32_t rows = bands_rows(row_bytes(shape));
  size_t bytes = rows * row_bytes(shape);
  bands_desc bands = {.height = from->height,
                      .band_rows = rows,
                      .scratch_bytes =
                          sizeof(band_scratch) + bytes + CHUNK_HEAD + deflate_bound(bytes) + CHUNK_TAIL,
                      .steps = {{.work = deflate_band}, {.work = write_band, .in_order = true}},
                      .context = &writer};
  return bands_run(&bands, job->error);
}

/* On one core, for what the quick way does not do. */
static void write_by_library(png_structp png, const encoding *job) {
  const char *compression = job->desc->compression ? job->desc->compression : "zip";
  if (!strcmp(compression, "none")) {
    png_set_compression_level(png, Z_NO_COMPRESSION);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
  } else if (!strcmp(compression, "smallest")) {
    png_set_compression_level(png, Z_BEST_COMPRESSION);
  }
  if (job->desc->no_alpha)
    png_set_filler(png, 0, PNG_FILLER_AFTER);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
    png_set_swap(png);
  for (uint32_t y = 0; y < job->from->height; y++)
    png_write_row(png, plane_row(job->from, y));
}

static weft_status write_picture(png_structp png, png_infop header, const encoding *job) {
  if (setjmp(png_jmpbuf(png)))
    return encoding_failed(job, png_get_error_ptr(png));
  const weft_plane *from = job->from;
  const weft_picture_desc *desc = job->desc;
  png_init_io(png, job->stream);
  png_set_IHDR(png, header, from->width, from->height, from->format == WEFT_FORMAT_RGBA16 ? 16 : 8,
               desc->no_alpha ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  png_write_info(png, header);
  TRY(chunks_write(job));
  if (desc->no_alpha || (desc->compression && strcmp(desc->compression, "zip") != 0))
    write_by_library(png, job);
  else
    TRY(write_pixels(job));
  png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
  return WEFT_OK;
}

weft_status encode_png(const encoding *job) {
  char reason[TRAP_REASON_BYTES];
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, reason, trap_error, trap_warning);
  png_infop header = png_create_info_struct(png);
  weft_status status = header ? write_picture(png, header, job) : fail_memory(job->error);
  png_destroy_write_struct(&png, &header);
  return status;
}
