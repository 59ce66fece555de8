#include "media/exr/chunks.h"

#include "base/number.h"
#include "media/bands.h"
#include "media/exr/lines.h"
#include "media/exr/setup.h"
#include "media/exr/zip.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* Each thread holds two chunks. */
enum { LARGEST_CHUNK = 64 << 20 };

enum { ABSENT = -1 };

typedef struct chunk_reader {
  const weft_plane *into;
  exr_context_t file;
  exr_attr_box2i_t data, display;
  bool is_tiled;
  uint32_t chunk_width, chunk_rows;
  size_t value_bytes;  /* in the plane */
  size_t stored_bytes; /* of a pixel in the file, with all its channels */
  int64_t offsets[4];  /* of each wanted channel in that, or ABSENT */
  uint8_t *blanks;     /* a line of zeros and one of ones, which stand for absent channels */
} chunk_reader;

static uint32_t extent(int32_t min, int32_t max) {
  return (uint32_t)((int64_t)max - min + 1);
}

static size_t chunk_bytes(const chunk_reader *reader) {
  return (size_t)reader->chunk_width * reader->chunk_rows * reader->stored_bytes;
}

/* ---- What the header says ---- */

static bool find_channels(chunk_reader *reader, const char *const names[4]) {
  const exr_attr_chlist_t *list;
  if (exr_get_channels(reader->file, 0, &list))
    return false;
  exr_pixel_type_t wanted = reader->value_bytes == 2 ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
  for (const exr_attr_chlist_entry_t *each = list->entries; each < list->entries + list->num_channels;
       each++) {
    if (each->x_sampling != 1 || each->y_sampling != 1)
      return false;
    for (int c = 0; c < 4; c++)
      if (each->pixel_type == wanted && strcmp(each->name.str, names[c]) == 0)
        reader->offsets[c] = (int64_t)reader->stored_bytes;
    reader->stored_bytes += each->pixel_type == EXR_PIXEL_HALF ? 2 : 4;
  }
  for (int c = 0; c < 4; c++)
    if (*names[c] && reader->offsets[c] == ABSENT)
      return false;
  return reader->stored_bytes > 0;
}

static bool find_windows(chunk_reader *reader) {
  const exr_attr_box2i_t *data = &reader->data, *display = &reader->display;
  if (exr_get_data_window(reader->file, 0, &reader->data) ||
      exr_get_display_window(reader->file, 0, &reader->display))
    return false;
  return extent(display->min.x, display->max.x) == reader->into->width &&
         extent(display->min.y, display->max.y) == reader->into->height &&
         extent(data->min.x, data->max.x) <= PICTURE_MAX_SIZE &&
         extent(data->min.y, data->max.y) <= PICTURE_MAX_SIZE;
}

static bool find_chunk_size(chunk_reader *reader) {
  exr_storage_t storage;
  int32_t width = (int32_t)extent(reader->data.min.x, reader->data.max.x), rows = 0;
  if (exr_get_storage(reader->file, 0, &storage))
    return false;
  reader->is_tiled = storage == EXR_STORAGE_TILED;
  if (reader->is_tiled)
    exr_get_tile_sizes(reader->file, 0, 0, 0, &width, &rows);
  else if (storage == EXR_STORAGE_SCANLINE)
    exr_get_scanlines_per_chunk(reader->file, 0, &rows);
  reader->chunk_width = (uint32_t)width;
  reader->chunk_rows = (uint32_t)rows;
  return MIN(width, rows) > 0 && MAX(width, rows) <= PICTURE_MAX_SIZE && chunk_bytes(reader) <= LARGEST_CHUNK;
}

static bool is_zip_or_plain(const chunk_reader *reader) {
  exr_compression_t kind;
  return !exr_get_compression(reader->file, 0, &kind) &&
         (kind == EXR_COMPRESSION_ZIP || kind == EXR_COMPRESSION_ZIPS || kind == EXR_COMPRESSION_NONE);
}

static bool make_blanks(chunk_reader *reader) {
  const uint16_t half_one = htole16(0x3c00);
  const uint32_t float_one = htole32(0x3f800000);
  size_t step = reader->value_bytes, line = reader->chunk_width * step;
  reader->blanks = calloc(2, line);
  for (size_t at = line; reader->blanks && at < 2 * line; at += step)
    memcpy(reader->blanks + at, step == 2 ? (const void *)&half_one : &float_one, step);
  return reader->blanks;
}

/* ---- Chunks ---- */

/* A chunk's place, from the data window's corner. */
typedef struct area {
  uint32_t left, top, width, rows;
} area;

/* Leaves the chunk's lines at the start of `scratch`. */
static bool load_chunk(const chunk_reader *reader, area area, uint8_t *scratch) {
  exr_chunk_info_t chunk;
  exr_result_t result =
      reader->is_tiled
          ? exr_read_tile_chunk_info(reader->file, 0, (int)(area.left / reader->chunk_width),
                                     (int)(area.top / reader->chunk_rows), 0, 0, &chunk)
          : exr_read_scanline_chunk_info(reader->file, 0, reader->data.min.y + (int)area.top, &chunk);
  size_t bytes = (size_t)area.width * area.rows * reader->stored_bytes;
  if (result || chunk.packed_size > bytes || exr_read_chunk(reader->file, 0, &chunk, scratch))
    return false;
  return chunk.packed_size == bytes || exr_unzip(scratch, chunk.packed_size, bytes, scratch + bytes);
}

/* Where pixels from `start` on meet the plane's `size`, along one axis. */
typedef struct overlap {
  int64_t skipped, start, count;
} overlap;

static overlap overlap_of(int64_t start, uint32_t count, uint32_t size) {
  int64_t skipped = MAX(-start, 0);
  return (overlap){skipped, start + skipped, MIN(start + count, size) - start - skipped};
}

static bool read_chunk(const chunk_reader *reader, area area, uint8_t *scratch) {
  const weft_plane *into = reader->into;
  overlap across =
      overlap_of((int64_t)reader->data.min.x - reader->display.min.x + area.left, area.width, into->width);
  overlap down =
      overlap_of((int64_t)reader->data.min.y - reader->display.min.y + area.top, area.rows, into->height);
  if (across.count <= 0 || down.count <= 0)
    return true;
  if (!load_chunk(reader, area, scratch))
    return false;
  size_t step = reader->value_bytes;
  for (int64_t y = 0; y < down.count; y++) {
    const uint8_t *row = scratch + (down.skipped + y) * area.width * reader->stored_bytes;
    const void *lines[4];
    for (int c = 0; c < 4; c++)
      lines[c] = reader->offsets[c] == ABSENT ? reader->blanks + (c == 3) * step * reader->chunk_width
                                              : row + reader->offsets[c] * area.width + across.skipped * step;
    exr_interleave(lines, across.count, step, plane_row(into, down.start + y) + across.start * 4 * step);
  }
  return true;
}

static weft_status read_band(void *context, const band *band) {
  const chunk_reader *reader = context;
  uint32_t width = extent(reader->data.min.x, reader->data.max.x), bottom = band->top + band->rows;
  for (uint32_t top = band->top; top < bottom; top += reader->chunk_rows)
    for (uint32_t left = 0; left < width; left += reader->chunk_width) {
      area area = {left, top, MIN(reader->chunk_width, width - left), MIN(reader->chunk_rows, bottom - top)};
      if (!read_chunk(reader, area, band->scratch))
        return fail(band->error, WEFT_BAD_FILE, NOWHERE, "a chunk is damaged");
    }
  return WEFT_OK;
}

static bool read_bands(chunk_reader *reader) {
  size_t row_bytes = extent(reader->data.min.x, reader->data.max.x) * reader->stored_bytes;
  bands_desc bands = {.height = extent(reader->data.min.y, reader->data.max.y),
                      .band_rows = (uint32_t)round_up(bands_rows(row_bytes), reader->chunk_rows),
                      .scratch_bytes = 2 * chunk_bytes(reader),
                      .steps = {{.work = read_band}},
                      .context = reader};
  return bands_run(&bands, NULL) == WEFT_OK;
}

bool exr_read_chunks(const decoding *job, const char *const names[4]) {
  chunk_reader reader = {.into = job->into,
                         .value_bytes = weft_format_describe(job->into->format)->bytes / 4,
                         .offsets = {ABSENT, ABSENT, ABSENT, ABSENT}};
  exr_context_initializer_t setup = exr_quiet_setup();
  setup.flags = EXR_CONTEXT_FLAG_STRICT_HEADER | EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
  bool is_read = !exr_start_read(&reader.file, job->path, &setup) && is_zip_or_plain(&reader) &&
                 find_channels(&reader, names) && find_windows(&reader) && find_chunk_size(&reader) &&
                 make_blanks(&reader) && read_bands(&reader);
  exr_finish(&reader.file);
  free(reader.blanks);
  return is_read;
}
