#include "media/exr/chunks.h"

#include "base/number.h"
#include "media/bands.h"
#include "media/exr/setup.h"
#include "media/exr/zip.h"

#include <stdlib.h>

/* Each thread holds two chunks. */
enum { LARGEST_CHUNK = 64 << 20 };

typedef struct chunk_reader {
  const exr_target *targets;
  exr_lines *lines; /* of each target */
  size_t count;
  exr_context_t file;
  int part;
  exr_attr_box2i_t data;
  bool is_tiled;
  uint32_t chunk_width, chunk_rows;
  size_t stored_bytes; /* of a pixel in the file, with all its channels */
} chunk_reader;

static uint32_t extent(int32_t min, int32_t max) {
  return (uint32_t)((int64_t)max - min + 1);
}

static size_t chunk_bytes(const chunk_reader *reader) {
  return (size_t)reader->chunk_width * reader->chunk_rows * reader->stored_bytes;
}

/* ---- What the header says ---- */

static bool find_channels(chunk_reader *reader) {
  const exr_attr_chlist_t *list;
  if (exr_get_channels(reader->file, reader->part, &list))
    return false;
  for (const exr_attr_chlist_entry_t *each = list->entries; each < list->entries + list->num_channels;
       each++) {
    if (each->x_sampling != 1 || each->y_sampling != 1)
      return false;
    exr_line line = {.offset = reader->stored_bytes, .type = (exr_value)each->pixel_type};
    for (size_t i = 0; i < reader->count; i++)
      exr_note_line(&reader->targets[i], each->name.str, line, &reader->lines[i]);
    reader->stored_bytes += exr_value_bytes(line.type);
  }
  return reader->stored_bytes > 0;
}

static bool find_window(chunk_reader *reader) {
  const exr_attr_box2i_t *data = &reader->data;
  return !exr_get_data_window(reader->file, reader->part, &reader->data) &&
         extent(data->min.x, data->max.x) <= PICTURE_MAX_SIZE &&
         extent(data->min.y, data->max.y) <= PICTURE_MAX_SIZE;
}

static bool find_chunk_size(chunk_reader *reader) {
  exr_storage_t storage;
  int32_t width = (int32_t)extent(reader->data.min.x, reader->data.max.x), rows = 0;
  if (exr_get_storage(reader->file, reader->part, &storage))
    return false;
  reader->is_tiled = storage == EXR_STORAGE_TILED;
  if (reader->is_tiled)
    exr_get_tile_sizes(reader->file, reader->part, 0, 0, &width, &rows);
  else if (storage == EXR_STORAGE_SCANLINE)
    exr_get_scanlines_per_chunk(reader->file, reader->part, &rows);
  reader->chunk_width = (uint32_t)width;
  reader->chunk_rows = (uint32_t)rows;
  return MIN(width, rows) > 0 && MAX(width, rows) <= PICTURE_MAX_SIZE && chunk_bytes(reader) <= LARGEST_CHUNK;
}

static bool is_zip_or_plain(const chunk_reader *reader) {
  exr_compression_t kind;
  return !exr_get_compression(reader->file, reader->part, &kind) &&
         (kind == EXR_COMPRESSION_ZIP || kind == EXR_COMPRESSION_ZIPS || kind == EXR_COMPRESSION_NONE);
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
          ? exr_read_tile_chunk_info(reader->file, reader->part, (int)(area.left / reader->chunk_width),
                                     (int)(area.top / reader->chunk_rows), 0, 0, &chunk)
          : exr_read_scanline_chunk_info(reader->file, reader->part, reader->data.min.y + (int)area.top,
                                         &chunk);
  size_t bytes = (size_t)area.width * area.rows * reader->stored_bytes;
  if (result || chunk.packed_size > bytes || exr_read_chunk(reader->file, reader->part, &chunk, scratch))
    return false;
  return chunk.packed_size == bytes || exr_unzip(scratch, chunk.packed_size, bytes, scratch + bytes);
}

static bool read_chunk(const chunk_reader *reader, area area, uint8_t *scratch) {
  exr_block block = {.data = scratch,
                     .pixel_bytes = reader->stored_bytes,
                     .left = (int64_t)reader->data.min.x + area.left,
                     .top = (int64_t)reader->data.min.y + area.top,
                     .width = area.width,
                     .rows = area.rows};
  if (!exr_is_wanted(&block, reader->targets, reader->count))
    return true;
  if (!load_chunk(reader, area, scratch))
    return false;
  for (size_t i = 0; i < reader->count; i++)
    exr_place(&block, &reader->lines[i], &reader->targets[i]);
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

bool exr_read_chunks(const char *path, int part, const exr_target *targets, size_t count) {
  chunk_reader reader = {
      .targets = targets, .lines = calloc(count, sizeof(exr_lines)), .count = count, .part = part};
  exr_context_initializer_t setup = exr_quiet_setup();
  setup.flags = EXR_CONTEXT_FLAG_STRICT_HEADER | EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
  bool is_read = reader.lines && !exr_start_read(&reader.file, path, &setup) && is_zip_or_plain(&reader) &&
                 find_channels(&reader) && find_window(&reader) && find_chunk_size(&reader) &&
                 read_bands(&reader);
  exr_finish(&reader.file);
  free(reader.lines);
  return is_read;
}
