#include "media/jpeg/restarts.h"

#include "base/number.h"
#include "media/bands.h"

#include <jerror.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An interval is the rows between two markers. */
typedef struct restart_reader {
  const weft_plane *into;
  uint32_t interval_rows, interval_count;
  uint32_t margin; /* intervals that a band needs on each side, to blend chroma across its edges */
  uint8_t *file;
  size_t file_bytes, height_at;
  size_t *starts; /* of each interval's data, and then the end of the marker after the last */
} restart_reader;

/* ---- Finding the intervals ---- */

/* 0 unless each is a whole number of rows. */
static uint32_t rows_of_interval(j_decompress_ptr header) {
  uint32_t unit_width = DCTSIZE * header->max_h_samp_factor, unit_rows = DCTSIZE * header->max_v_samp_factor;
  uint32_t units_across = (header->image_width + unit_width - 1) / unit_width;
  bool is_plain = !jpeg_has_multiple_scans(header) && header->out_color_space != JCS_CMYK &&
                  (header->num_components > 1 || unit_width * unit_rows == DCTSIZE2);
  if (!is_plain || header->restart_interval % units_across)
    return 0;
  return header->restart_interval / units_across * unit_rows;
}

static bool load_file(restart_reader *reader, int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !(reader->file = malloc((size_t)status.st_size)))
    return false;
  reader->file_bytes = (size_t)status.st_size;
  return pread(descriptor, reader->file, reader->file_bytes, 0) == status.st_size;
}

/* What follows the first marker from `at` on; 0 if there is none. In data, a zero follows each 0xff. */
static size_t after_marker(const restart_reader *reader, size_t at) {
  while (at + 1 < reader->file_bytes) {
    const uint8_t *found = memchr(reader->file + at, 0xff, reader->file_bytes - at - 1);
    if (!found)
      return 0;
    at = (size_t)(found - reader->file) + 1;
    if (found[1] != 0 && found[1] != 0xff)
      return at + 1;
  }
  return 0;
}

static uint8_t marker_after(uint32_t intervals, uint32_t total) {
  return intervals < total ? JPEG_RST0 + (intervals - 1) % 8 : JPEG_EOI;
}

static bool find_starts(restart_reader *reader, size_t first) {
  size_t *starts = reader->starts = malloc((reader->interval_count + 1) * sizeof *starts);
  if (!starts)
    return false;
  starts[0] = first;
  for (uint32_t i = 1; i <= reader->interval_count; i++) {
    starts[i] = after_marker(reader, starts[i - 1]);
    if (!starts[i] || reader->file[starts[i] - 1] != marker_after(i, reader->interval_count))
      return false;
  }
  return true;
}

/* Each of the headers is a marker and a length. That of the frame goes on with a precision and the height. */
static bool find_height(restart_reader *reader) {
  enum { BASELINE_FRAME = 0xc0, EXTENDED_FRAME = 0xc1, HEIGHT_OFFSET = 5 };
  const uint8_t *file = reader->file;
  for (size_t at = 2; at + HEIGHT_OFFSET + 2 < reader->starts[0] && file[at] == 0xff && file[at + 1] != 0xff;
       at += 2 + (file[at + 2] << 8 | file[at + 3])) {
    const uint8_t *height = file + at + HEIGHT_OFFSET;
    reader->height_at = at + HEIGHT_OFFSET;
    if (file[at + 1] == BASELINE_FRAME || file[at + 1] == EXTENDED_FRAME)
      return (uint32_t)(height[0] << 8 | height[1]) == reader->into->height;
  }
  return false;
}

/* ---- Decoding a band ---- */

/* Makes a file of those intervals alone, which is no larger than the whole, and returns its size. */
static size_t cut_out(const restart_reader *reader, uint32_t first, uint32_t end, uint8_t *to) {
  const size_t *starts = reader->starts;
  uint32_t height = MIN(end * reader->interval_rows, reader->into->height) - first * reader->interval_rows;
  memcpy(to, reader->file, starts[0]);
  to[reader->height_at] = (uint8_t)(height >> 8);
  to[reader->height_at + 1] = (uint8_t)height;
  uint8_t *data = to + starts[0];
  memcpy(data, reader->file + starts[first], starts[end] - starts[first]);
  for (uint32_t i = first + 1; i <= end; i++)
    data[starts[i] - starts[first] - 1] = marker_after(i - first, end - first);
  return starts[0] + starts[end] - starts[first];
}

static void decode_rows(j_decompress_ptr jpeg, const restart_reader *reader, const band *band) {
  uint32_t own = band->top / reader->interval_rows, bottom = band->top + band->rows;
  uint32_t first = own - MIN(own, reader->margin);
  uint32_t end = MIN((bottom - 1) / reader->interval_rows + 1 + reader->margin, reader->interval_count);
  jpeg_mem_src(jpeg, band->scratch, cut_out(reader, first, end, band->scratch));
  jpeg_read_header(jpeg, TRUE);
  if (jpeg->image_width != reader->into->width) /* the file has changed meanwhile */
    ERREXIT(jpeg, JERR_WIDTH_OVERFLOW);
  jpeg->out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(jpeg);
  JSAMPROW unwanted = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * 4, 1)[0];
  for (uint32_t y = first * reader->interval_rows; y < bottom; y++)
    jpeg_read_scanlines(jpeg, &(JSAMPROW){y < band->top ? unwanted : plane_row(reader->into, y)}, 1);
}

static weft_status decode_trapped(j_decompress_ptr jpeg, error_trap *trap, const restart_reader *reader,
                                  const band *band) {
  if (setjmp(trap->jump))
    return fail(band->error, WEFT_BAD_FILE, NOWHERE, "%s", trap->reason);
  jpeg_create_decompress(jpeg);
  decode_rows(jpeg, reader, band);
  return WEFT_OK;
}

static weft_status decode_band(void *reader, const band *band) {
  error_trap trap;
  struct jpeg_decompress_struct jpeg = {.err = error_trap_arm(&trap)};
  weft_status status = decode_trapped(&jpeg, &trap, reader, band);
  jpeg_destroy_decompress(&jpeg);
  return status;
}

/* Margins are decoded twice, so there are no more bands than threads. */
static bool decode_bands(restart_reader *reader, uint32_t threads) {
  uint32_t intervals = (reader->interval_count + threads - 1) / threads;
  bands_desc bands = {.height = reader->into->height,
                      .band_rows = intervals * reader->interval_rows,
                      .scratch_bytes = reader->file_bytes,
                      .steps = {{.work = decode_band}},
                      .context = reader};
  return bands_run(&bands, NULL) == WEFT_OK;
}

bool restarts_read(const decoding *job, j_decompress_ptr header) {
  const weft_plane *into = job->into;
  restart_reader reader = {
      .into = into, .interval_rows = rows_of_interval(header), .margin = header->max_v_samp_factor > 1};
  if (!reader.interval_rows)
    return false;
  reader.interval_count = (into->height - 1) / reader.interval_rows + 1;
  uint32_t worthwhile = into->height / MAX(bands_rows((size_t)into->width * 4), reader.interval_rows);
  uint32_t threads = MIN(bands_threads(), worthwhile);
  size_t data_at = (size_t)ftello(job->stream) - header->src->bytes_in_buffer;
  bool is_read = threads > 1 && load_file(&reader, fileno(job->stream)) && find_starts(&reader, data_at) &&
                 find_height(&reader) && decode_bands(&reader, threads);
  free(reader.file);
  free(reader.starts);
  return is_read;
}
