/* Reading PNG. libpng reads the header, and the pixels of any file that rows.h leaves; so it is also what
 * says what is wrong with a damaged one. */
#include "media/png/chunks.h"
#include "media/png/rows.h"
#include "media/png/trap.h"

#include <stdlib.h>

typedef struct png_reader {
  png_structp png;
  png_infop header;
  byte_span exif;
} png_reader;

static void read_rows(png_structp png, png_infop header, const weft_plane *into) {
  png_set_expand(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
    png_set_swap(png);
  int passes = png_set_interlace_handling(png);
  png_read_update_info(png, header);
  for (int pass = 0; pass < passes; pass++)
    for (uint32_t y = 0; y < into->height; y++)
      png_read_row(png, plane_row(into, y), NULL);
  png_read_end(png, NULL);
}

/* libpng stops after the length and the type of the first chunk of pixels. */
static bool read_plain_rows(png_structp png, png_infop header, const decoding *job) {
  bool is_plain = png_get_color_type(png, header) != PNG_COLOR_TYPE_PALETTE &&
                  png_get_bit_depth(png, header) >= 8 && !png_get_valid(png, header, PNG_INFO_tRNS) &&
                  png_get_interlace_type(png, header) == PNG_INTERLACE_NONE;
  return is_plain && rows_read(job, ftello(job->stream) - 8, png_get_channels(png, header));
}

static weft_status library_failed(png_structp png, const decoding *job) {
  return decoding_damaged(job, feof(job->stream) ? "it is cut short" : png_get_error_ptr(png));
}

static weft_status read_pixels(void *context, decoding *job) {
  const png_reader *reader = context;
  if (setjmp(png_jmpbuf(reader->png)))
    return library_failed(reader->png, job);
  if (!read_plain_rows(reader->png, reader->header, job))
    read_rows(reader->png, reader->header, job->into);
  return WEFT_OK;
}

static weft_status read_picture(png_reader *reader, decoding *job) {
  png_structp png = reader->png;
  png_infop header = reader->header;
  if (setjmp(png_jmpbuf(png)))
    return library_failed(png, job);
  png_init_io(png, job->stream);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* Weft's limit has the better message */
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but those of the pixels */
  png_read_info(png, header);
  reader->exif = chunks_read(job);
  stored_picture stored = {.width = png_get_image_width(png, header),
                           .height = png_get_image_height(png, header),
                           .format =
                               png_get_bit_depth(png, header) == 16 ? WEFT_FORMAT_RGBA16 : WEFT_FORMAT_RGBA8,
                           .has_alpha = (png_get_color_type(png, header) & PNG_COLOR_MASK_ALPHA) ||
                                        png_get_valid(png, header, PNG_INFO_tRNS),
                           .exif = reader->exif};
  return stored_deliver(job, &stored, read_pixels, reader);
}

weft_status decode_png(decoding *job) {
  char reason[TRAP_REASON_BYTES];
  png_reader reader = {.png =
                           png_create_read_struct(PNG_LIBPNG_VER_STRING, reason, trap_error, trap_warning)};
  reader.header = png_create_info_struct(reader.png);
  weft_status status = reader.header ? read_picture(&reader, job) : fail_memory(job->error);
  png_destroy_read_struct(&reader.png, &reader.header, NULL);
  free((void *)reader.exif.data);
  return status;
}
