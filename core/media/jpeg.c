/* JPEG, by libjpeg-turbo. EXIF orientation and profiles are not applied. */
#include "media/codec.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

enum { QUALITY = 95 };

typedef struct error_trap {
  struct jpeg_error_mgr manager; /* first, so that the library's pointer to it is one to the trap */
  jmp_buf jump;
  char reason[JMSG_LENGTH_MAX];
} error_trap;

static void on_error(j_common_ptr jpeg) {
  error_trap *trap = (error_trap *)jpeg->err;
  trap->manager.format_message(jpeg, trap->reason);
  longjmp(trap->jump, 1);
}

/* libjpeg only warns of lost data, and makes up the pixels. Other warnings leave the picture whole. */
static void on_message(j_common_ptr jpeg, int level) {
  int code = jpeg->err->msg_code;
  bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                  code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless)
    on_error(jpeg);
}

static struct jpeg_error_mgr *arm(error_trap *trap) {
  jpeg_std_error(&trap->manager);
  trap->manager.error_exit = on_error;
  trap->manager.emit_message = on_message;
  return &trap->manager;
}

/* Files from print work hold the four inks inverted, as Adobe's programs write them. */
static void read_inks(j_decompress_ptr jpeg, uint8_t *row, JSAMPROW inks) {
  jpeg_read_scanlines(jpeg, &inks, 1);
  for (size_t at = 0; at < (size_t)jpeg->output_width * 4; at++)
    row[at] = at % 4 == 3 ? 255 : (uint8_t)((inks[at] * inks[at | 3] + 127) / 255);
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

static weft_status read_picture(j_decompress_ptr jpeg, error_trap *trap, decoding *job) {
  if (setjmp(trap->jump)) {
    if (trap->manager.msg_code == JERR_IMAGE_TOO_BIG)
      return decoding_header(job, jpeg->image_width, jpeg->image_height, WEFT_FORMAT_RGBA8, false);
    return decoding_damaged(job, trap->reason);
  }
  jpeg_create_decompress(jpeg);
  jpeg_stdio_src(jpeg, job->stream);
  jpeg_read_header(jpeg, TRUE);
  TRY(decoding_header(job, jpeg->image_width, jpeg->image_height, WEFT_FORMAT_RGBA8, false));
  if (job->into)
    read_rows(jpeg, job->into);
  return WEFT_OK;
}

weft_status decode_jpeg(decoding *job) {
  error_trap trap;
  struct jpeg_decompress_struct jpeg = {.err = arm(&trap)};
  weft_status status = read_picture(&jpeg, &trap, job);
  jpeg_destroy_decompress(&jpeg);
  return status;
}

static weft_status write_picture(j_compress_ptr jpeg, error_trap *trap, const encoding *job) {
  if (setjmp(trap->jump))
    return encoding_failed(job, trap->reason);
  jpeg_create_compress(jpeg);
  jpeg_stdio_dest(jpeg, job->stream);
  jpeg->image_width = job->from->width;
  jpeg->image_height = job->from->height;
  jpeg->input_components = 4;
  jpeg->in_color_space = JCS_EXT_RGBA;
  jpeg_set_defaults(jpeg);
  jpeg_set_quality(jpeg, QUALITY, TRUE);
  /* Full chroma resolution: rendered pictures have hard coloured edges. */
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(jpeg, TRUE);
  for (uint32_t y = 0; y < job->from->height; y++)
    jpeg_write_scanlines(jpeg, &(JSAMPROW){plane_row(job->from, y)}, 1);
  jpeg_finish_compress(jpeg);
  return WEFT_OK;
}

weft_status encode_jpeg(const encoding *job) {
  error_trap trap;
  struct jpeg_compress_struct jpeg = {.err = arm(&trap)};
  weft_status status = write_picture(&jpeg, &trap, job);
  jpeg_destroy_compress(&jpeg);
  return status;
}
