#include "media/heif/heif.h"

#include "media/tags.h"

#include <stdlib.h>

typedef struct picture_reader {
  struct heif_context *file;
  struct heif_image_handle *primary;
  uint8_t *profile, *exif;
} picture_reader;

static weft_status checked(const decoding *job, struct heif_error error) {
  if (error.code == heif_error_Unsupported_feature)
    return fail(job->error, WEFT_UNSUPPORTED, NOWHERE, "libheif cannot decode \"%s\" (%s)", job->path,
                error.message);
  if (!error.code)
    return WEFT_OK;
  char reason[200];
  snprintf(reason, sizeof reason, "%.*s", (int)strcspn(error.message, "\n"), error.message);
  return decoding_damaged(job, reason);
}

static byte_span read_profile(picture_reader *reader) {
  size_t bytes = heif_image_handle_get_raw_color_profile_size(reader->primary);
  if (!bytes || !(reader->profile = malloc(bytes)) ||
      heif_image_handle_get_raw_color_profile(reader->primary, reader->profile).code)
    return (byte_span){0};
  return (byte_span){reader->profile, bytes};
}

/* The block comes after four bytes, which say where in it the TIFF header lies. */
static byte_span read_exif(picture_reader *reader) {
  heif_item_id id;
  if (heif_image_handle_get_list_of_metadata_block_IDs(reader->primary, "Exif", &id, 1) != 1)
    return (byte_span){0};
  size_t bytes = heif_image_handle_get_metadata_size(reader->primary, id);
  if (bytes <= 4 || !(reader->exif = malloc(bytes)) ||
      heif_image_handle_get_metadata(reader->primary, id, reader->exif).code)
    return (byte_span){0};
  return (byte_span){reader->exif + 4, bytes - 4};
}

static void note_cicp(const picture_reader *reader, weft_metadata *metadata) {
  struct heif_color_profile_nclx *tags = NULL;
  if (!heif_image_handle_get_nclx_color_profile(reader->primary, &tags).code && tags)
    tag_cicp(metadata, tags->color_primaries, tags->transfer_characteristics);
  heif_nclx_color_profile_free(tags);
}

weft_status open_heif(decoding *job, const char *kind, void **made, stored_picture *stored) {
  (void)kind;
  picture_reader *reader = *made = calloc(1, sizeof *reader);
  if (!reader || !(reader->file = heif_context_alloc()))
    return fail_memory(job->error);
  TRY(checked(job, heif_context_read_from_file(reader->file, job->path, NULL)));
  TRY(checked(job, heif_context_get_primary_image_handle(reader->file, &reader->primary)));
  int bits = heif_image_handle_get_luma_bits_per_pixel(reader->primary);
  *stored = (stored_picture){.width = heif_image_handle_get_width(reader->primary),
                             .height = heif_image_handle_get_height(reader->primary),
                             .format = bits > 8 ? WEFT_FORMAT_RGBA16 : WEFT_FORMAT_RGBA8,
                             .has_alpha = heif_image_handle_has_alpha_channel(reader->primary),
                             .orientation = 1, /* the library turns it, and EXIF only repeats that */
                             .profile = read_profile(reader),
                             .exif = read_exif(reader)};
  if (!stored->profile.bytes)
    note_cicp(reader, job->metadata);
  if (heif_image_handle_is_premultiplied_alpha(reader->primary))
    metadata_set_text(job->metadata, TAG_ALPHA, "premultiplied");
  metadata_set_number(job->metadata, TAG_BITS, bits > 8 ? bits : 8);
  return WEFT_OK;
}

static void widen_row(const uint8_t *from, uint32_t channels, uint32_t bits, uint16_t *to, uint32_t width) {
  for (size_t x = 0; x < width; x++)
    for (uint32_t c = 0; c < 4; c++) {
      const uint8_t *code = from + 2 * (x * channels + c);
      to[4 * x + c] = c < channels ? code_widen(code[0] << 8 | code[1], bits) : 0xffff;
    }
}

static weft_status copy_rows(const decoding *job, const struct heif_image *image, uint32_t channels) {
  const weft_plane *into = job->into;
  int stride, bits = heif_image_get_bits_per_pixel_range(image, heif_channel_interleaved);
  const uint8_t *rows = heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
  if (!rows || bits < 8 || bits > 16 || (bits > 8) != (into->format == WEFT_FORMAT_RGBA16) ||
      heif_image_get_width(image, heif_channel_interleaved) != (int)into->width ||
      heif_image_get_height(image, heif_channel_interleaved) != (int)into->height)
    return decoding_damaged(job, "its pixels are not what its header says");
  for (size_t y = 0; y < into->height; y++)
    if (bits == 8)
      memcpy(plane_row(into, y), rows + y * stride, (size_t)into->width * 4);
    else
      widen_row(rows + y * stride, channels, bits, (uint16_t *)plane_row(into, y), into->width);
  return WEFT_OK;
}

weft_status read_heif(void *context, decoding *job) {
  const picture_reader *reader = context;
  enum heif_chroma layout = heif_chroma_interleaved_RGBA;
  if (job->into->format == WEFT_FORMAT_RGBA16)
    layout = job->info.has_alpha ? heif_chroma_interleaved_RRGGBBAA_BE : heif_chroma_interleaved_RRGGBB_BE;
  struct heif_image *image;
  TRY(checked(job, heif_decode_image(reader->primary, &image, heif_colorspace_RGB, layout, NULL)));
  weft_status status = copy_rows(job, image, job->info.has_alpha ? 4 : 3);
  heif_image_release(image);
  return status;
}

void close_heif(void *context) {
  picture_reader *reader = context;
  heif_image_handle_release(reader->primary);
  heif_context_free(reader->file);
  free(reader->profile);
  free(reader->exif);
  free(reader);
}
