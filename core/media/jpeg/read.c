/* Reading JPEG, by libjpeg-turbo. */
#include "media/jpeg/markers.h"
#include "media/jpeg/restarts.h"

#include <jerror.h>

/* Files from print work hold the four inks inverted, as Adobe's programs write them. */
static void read_inks(j_decompress_ptr jpeg, uint8_t *row, JSAMPROW inks) {
  jpeg_read_scanlines(jpeg, &inks, 1);
  for (size_t at = 0; at < (size_t)jpeg->output_width * 4; at++)
    row[at] = 255 - inks[at];
}

static void read_rows(j_decompress_ptr jpeg, const weft_plane *into) {
  JSAMPROW inks = NULL;
  if (jpeg->out_color_space == JCS_CMYK)
    inks = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, into->width * 4, 1)[0];
  else
    jpeg->out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(jpeg);
  for (uint32_t y = 0; y < into->height; y++) {
    JSAMPROW row = plane_row(into, y);
    if (inks)
      read_inks(jpeg, row, inks);
    else
      jpeg_read_scanlines(jpeg, &row, 1);
  }
  jpeg_finish_decompress(jpeg);
}

static weft_status read_pixels(void *context, decoding *job) {
  j_decompress_ptr jpeg = context;
  error_trap *trap = (error_trap *)jpeg->err;
  if (setjmp(trap->jump))
    return decoding_damaged(job, trap->reason);
  if (!restarts_read(job, jpeg))
    read_rows(jpeg, job->into);
  return WEFT_OK;
}

static weft_status read_picture(j_decompress_ptr jpeg, error_trap *trap, decoding *job) {
  if (setjmp(trap->jump)) {
    if (trap->manager.msg_code == JERR_IMAGE_TOO_BIG)
      return decoding_header(job, jpeg->image_width, jpeg->image_height, WEFT_FORMAT_RGBA8, false);
    return decoding_damaged(job, trap->reason);
  }
  jpeg_create_decompress(jpeg);
  jpeg_stdio_src(jpeg, job->stream);
  markers_keep(jpeg);
  jpeg_read_header(jpeg, TRUE);
  stored_picture stored = {.width = jpeg->image_width,
                           .height = jpeg->image_height,
                           .format = WEFT_FORMAT_RGBA8,
                           .has_inks = jpeg->out_color_space == JCS_CMYK};
  markers_read(jpeg, &stored, job->metadata);
  return stored_deliver(job, &stored, read_pixels, jpeg);
}

weft_status decode_jpeg(decoding *job) {
  error_trap trap;
  struct jpeg_decompress_struct jpeg = {.err = error_trap_arm(&trap)};
  weft_status status = read_picture(&jpeg, &trap, job);
  jpeg_destroy_decompress(&jpeg);
  return status;
}
