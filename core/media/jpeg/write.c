/* Writing JPEG, by libjpeg-turbo. Each band is coded as a picture of its own with the same tables, and
 * restart markers join them; the pixels are those of a picture that was coded whole. */
#include "media/bands.h"
#include "media/codec.h"
#include "media/jpeg/markers.h"

#include "base/number.h"

enum { USUAL_QUALITY = 95, BAND_ROWS = 32 };

/* A coefficient takes at most 27 bits, which stuffing can double. Pages that stay untouched cost nothing. */
enum { MOST_BYTES_A_PIXEL = 3 * 7, MOST_HEADER_BYTES = 4096 };

/* The marker that starts a picture, and JFIF's segment, which must come next. */
enum { OPENING_BYTES = 2 + 18 };

typedef struct band_scratch {
  size_t bytes;
  uint8_t data[];
} band_scratch;

static size_t band_capacity(const weft_plane *from) {
  return MOST_HEADER_BYTES + round_up(from->width, DCTSIZE) * BAND_ROWS * MOST_BYTES_A_PIXEL;
}

/* Leaves the headers of a picture of that height in the destination. */
static void start(j_compress_ptr jpeg, const encoding *job, uint32_t height) {
  jpeg->image_width = job->from->width;
  jpeg->image_height = height;
  jpeg->input_components = 4;
  jpeg->in_color_space = JCS_EXT_RGBA;
  jpeg_set_defaults(jpeg);
  jpeg_set_quality(jpeg, job->desc->quality ? (int)job->desc->quality : USUAL_QUALITY, TRUE);
  markers_set_density(jpeg, &job->desc->metadata);
  /* Full chroma resolution: rendered pictures have hard coloured edges. */
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg->restart_in_rows = height > BAND_ROWS ? BAND_ROWS / DCTSIZE : 0;
  jpeg_start_compress(jpeg, TRUE);
  jpeg_write_scanlines(jpeg, (JSAMPROW[1]){0}, 0);
}

static void code_rows(j_compress_ptr jpeg, const encoding *job, const band *band) {
  const weft_plane *from = job->from;
  band_scratch *scratch = band->scratch;
  uint8_t *data = scratch->data;
  unsigned long bytes = band_capacity(from);
  jpeg_mem_dest(jpeg, &data, &bytes);
  /* The first band keeps the whole picture's headers, and every band drops its own. */
  struct jpeg_destination_mgr after_headers = *jpeg->dest;
  if (band->index == 0) {
    start(jpeg, job, from->height);
    after_headers = *jpeg->dest;
    jpeg_abort_compress(jpeg);
  }
  start(jpeg, job, band->rows);
  *jpeg->dest = after_headers;
  JSAMPROW rows[BAND_ROWS];
  for (uint32_t y = 0; y < band->rows; y++)
    rows[y] = plane_row(from, band->top + y);
  jpeg_write_scanlines(jpeg, rows, band->rows);
  jpeg_finish_compress(jpeg);
  scratch->bytes = bytes;
  /* In place of the marker that ends a picture. */
  if (!band->is_last)
    scratch->data[bytes - 1] = JPEG_RST0 + band->index % 8;
}

static weft_status code_trapped(j_compress_ptr jpeg, error_trap *trap, const encoding *job,
                                const band *band) {
  if (setjmp(trap->jump))
    return encoding_failed_in(job, band->error, trap->reason);
  jpeg_create_compress(jpeg);
  code_rows(jpeg, job, band);
  return WEFT_OK;
}

static weft_status code_band(void *job, const band *band) {
  error_trap trap;
  struct jpeg_compress_struct jpeg = {.err = error_trap_arm(&trap)};
  weft_status status = code_trapped(&jpeg, &trap, job, band);
  jpeg_destroy_compress(&jpeg);
  return status;
}

static weft_status write_band(void *job, const band *band) {
  const band_scratch *scratch = band->scratch;
  size_t opening = band->index == 0 ? OPENING_BYTES : 0;
  if (opening) {
    TRY(encoding_write(job, scratch->data, opening, band->error));
    markers_write(job);
  }
  return encoding_write(job, scratch->data + opening, scratch->bytes - opening, band->error);
}

weft_status encode_jpeg(const encoding *job) {
  bands_desc bands = {.height = job->from->height,
                      .band_rows = BAND_ROWS,
                      .scratch_bytes = sizeof(band_scratch) + band_capacity(job->from),
                      .steps = {{.work = code_band}, {.work = write_band, .in_order = true}},
                      .context = (void *)job};
  return bands_run(&bands, job->error);
}
