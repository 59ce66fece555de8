/* PNG, by libpng: stored values, with no gamma or profile applied. */
#include "media/codec.h"

#include <png.h>

enum { REASON_BYTES = 200 };

static const bool host_is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

static void on_error(png_structp png, const char *reason) {
  snprintf(png_get_error_ptr(png), REASON_BYTES, "%s", reason);
  png_longjmp(png, 1);
}

/* Warnings are about metadata, which Weft does not use. */
static void on_warning(png_structp png, const char *reason) {
  (void)png;
  (void)reason;
}

static void read_rows(png_structp png, png_infop header, const weft_plane *into) {
  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  if (host_is_little_endian)
    png_set_swap(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, header);
  for (int pass = 0; pass < passes; pass++)
    for (uint32_t y = 0; y < into->height; y++)
      png_read_row(png, plane_row(into, y), NULL);
  png_read_end(png, NULL);
}

static weft_status read_picture(png_structp png, png_infop header, decoding *job) {
  if (setjmp(png_jmpbuf(png)))
    return decoding_damaged(job, feof(job->stream) ? "it is cut short" : png_get_error_ptr(png));
  png_init_io(png, job->stream);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* Weft's limit has the better message */
  png_read_info(png, header);
  bool has_alpha =
      (png_get_color_type(png, header) & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, header, PNG_INFO_tRNS);
  TRY(decoding_header(job, png_get_image_width(png, header), png_get_image_height(png, header),
                      png_get_bit_depth(png, header) == 16 ? WEFT_FORMAT_RGBA16 : WEFT_FORMAT_RGBA8,
                      has_alpha));
  if (job->into)
    read_rows(png, header, job->into);
  return WEFT_OK;
}

weft_status decode_png(decoding *job) {
  char reason[REASON_BYTES];
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reason, on_error, on_warning);
  png_infop header = png_create_info_struct(png);
  weft_status status = header ? read_picture(png, header, job) : fail_memory(job->error);
  png_destroy_read_struct(&png, &header, NULL);
  return status;
}

static weft_status write_picture(png_structp png, png_infop header, const encoding *job) {
  if (setjmp(png_jmpbuf(png)))
    return encoding_failed(job, png_get_error_ptr(png));
  const weft_plane *from = job->from;
  png_init_io(png, job->stream);
  /* A render waits on its writers, so speed counts for more than size. */
  png_set_compression_level(png, 1);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_IHDR(png, header, from->width, from->height, from->format == WEFT_FORMAT_RGBA16 ? 16 : 8,
               PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  png_write_info(png, header);
  /* The primaries and the transfer as H.273 numbers them; then RGB, in full range. */
  static const png_byte tags[WEFT_SPACE_ACESCG + 1][4] = {[WEFT_SPACE_REC709] = {1, 1, 0, 1},
                                                          [WEFT_SPACE_P3] = {12, 13, 0, 1},
                                                          [WEFT_SPACE_PQ] = {9, 16, 0, 1},
                                                          [WEFT_SPACE_HLG] = {9, 18, 0, 1}};
  if (tags[from->space][0])
    png_write_chunk(png, (png_const_bytep) "cICP", tags[from->space], sizeof *tags);
  if (host_is_little_endian)
    png_set_swap(png);
  for (uint32_t y = 0; y < from->height; y++)
    png_write_row(png, plane_row(from, y));
  png_write_end(png, NULL);
  return WEFT_OK;
}

weft_status encode_png(const encoding *job) {
  char reason[REASON_BYTES];
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, reason, on_error, on_warning);
  png_infop header = png_create_info_struct(png);
  weft_status status = header ? write_picture(png, header, job) : fail_memory(job->error);
  png_destroy_write_struct(&png, &header);
  return status;
}
