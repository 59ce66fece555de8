#include "media/png/rows.h"

#include "media/bands.h"
#include "media/png/filters.h"
#include "media/png/stream.h"

#include <stdlib.h>
#include <string.h>

typedef struct row_reader {
  const weft_plane *into;
  row_shape shape;
  pixel_stream *stream;
  uint8_t *above; /* the last row of the band before */
} row_reader;

static uint8_t *row_of(const row_reader *reader, const band *band, uint32_t y) {
  return (uint8_t *)band->scratch + y * row_bytes(reader->shape);
}

static weft_status inflate_band(void *context, const band *band) {
  const row_reader *reader = context;
  memset(row_of(reader, band, band->rows), 0, ROW_SLACK);
  if (pixel_stream_read(reader->stream, band->scratch, band->rows * row_bytes(reader->shape)))
    return WEFT_OK;
  return fail(band->error, WEFT_BAD_FILE, NOWHERE, "the pixels are damaged");
}

static weft_status unfilter_band(void *context, const band *band) {
  const row_reader *reader = context;
  for (uint32_t y = 0; y < band->rows; y++)
    if (!row_unfilter(reader->shape, row_of(reader, band, y),
                      y ? row_of(reader, band, y - 1) : reader->above))
      return fail(band->error, WEFT_BAD_FILE, NOWHERE, "a row has an unknown filter");
  memcpy(reader->above, row_of(reader, band, band->rows - 1), row_bytes(reader->shape));
  return WEFT_OK;
}

static weft_status expand_band(void *context, const band *band) {
  const row_reader *reader = context;
  for (uint32_t y = 0; y < band->rows; y++)
    row_expand(reader->shape, row_of(reader, band, y), plane_row(reader->into, band->top + y));
  return WEFT_OK;
}

/* ISA-L copies 32 KiB of history at the end of each read, so bands are twice the usual size. */
static bool read_bands(row_reader *reader) {
  size_t bytes = row_bytes(reader->shape);
  uint32_t rows = 2 * bands_rows(bytes);
  bands_desc bands = {.height = reader->into->height,
                      .band_rows = rows,
                      .scratch_bytes = rows * bytes + ROW_SLACK,
                      .most_threads = 3,
                      .steps = {{.work = inflate_band, .in_order = true},
                                {.work = unfilter_band, .in_order = true},
                                {.work = expand_band}},
                      .context = reader};
  return bands_run(&bands, NULL) == WEFT_OK;
}

bool rows_read(const decoding *job, off_t offset, uint32_t channels) {
  const weft_plane *into = job->into;
  row_shape shape = {into->width, channels, weft_format_describe(into->format)->bytes / 4};
  row_reader reader = {.into = into,
                       .shape = shape,
                       .stream = pixel_stream_open(fileno(job->stream), offset),
                       .above = calloc(1, row_bytes(shape) + ROW_SLACK)};
  bool is_read = reader.stream && reader.above && read_bands(&reader) && pixel_stream_ends(reader.stream);
  free(reader.stream);
  free(reader.above);
  return is_read;
}
