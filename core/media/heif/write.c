#include "media/heif/heif.h"

#include "media/tags.h"

enum { USUAL_QUALITY = 90, USUAL_DEEP_BITS = 10 };

typedef struct picture_writer {
  const encoding *job;
  bool is_lossless;
  struct heif_context *file;
  struct heif_encoder *encoder;
  struct heif_image *image;
  struct heif_image_handle *coded;
  struct heif_color_profile_nclx *tags;
  struct heif_encoding_options *options;
} picture_writer;

static weft_status checked(const picture_writer *writer, struct heif_error error) {
  return error.code ? encoding_failed(writer->job, error.message) : WEFT_OK;
}

static void fill_channel(const weft_plane *from, uint32_t channel, uint32_t bits, uint8_t *rows, int stride) {
  for (size_t y = 0; y < from->height; y++) {
    const uint8_t *row = plane_row(from, y);
    uint8_t *to = rows + y * stride;
    for (size_t x = 0; x < from->width; x++)
      if (bits == 8)
        to[x] = row[4 * x + channel];
      else
        ((uint16_t *)to)[x] = code_narrow(((const uint16_t *)row)[4 * x + channel], bits);
  }
}

static weft_status make_image(picture_writer *writer, const char *kind) {
  static const enum heif_channel channels[] = {heif_channel_R, heif_channel_G, heif_channel_B,
                                               heif_channel_Alpha};
  const weft_plane *from = writer->job->from;
  const weft_picture_desc *desc = writer->job->desc;
  int width = (int)from->width, height = (int)from->height, bits = 8, stride;
  /* For 10 bits, libheif 1.15 asks for a profile of AV1 that lacks full chroma, and the encoder aborts. */
  if (from->format == WEFT_FORMAT_RGBA16)
    bits = desc->bits == 12 || !strcmp(kind, "av1") ? 12 : USUAL_DEEP_BITS;
  TRY(checked(writer,
              heif_image_create(width, height, heif_colorspace_RGB, heif_chroma_444, &writer->image)));
  for (uint32_t c = 0; c < (desc->no_alpha ? 3u : 4u); c++) {
    TRY(checked(writer, heif_image_add_plane(writer->image, channels[c], width, height, bits)));
    uint8_t *rows = heif_image_get_plane(writer->image, channels[c], &stride);
    fill_channel(from, c, bits, rows, stride);
  }
  return WEFT_OK;
}

static weft_status tag_image(picture_writer *writer) {
  const weft_metadata *metadata = &writer->job->desc->metadata;
  const double *cicp = metadata_numbers(metadata, TAG_CICP, 4);
  struct heif_color_profile_nclx *tags = writer->options->output_nclx_profile = writer->tags;
  tags->color_primaries = cicp ? (int)cicp[0] : heif_color_primaries_ITU_R_BT_709_5;
  tags->transfer_characteristics = cicp ? (int)cicp[1] : heif_transfer_characteristic_IEC_61966_2_1;
  /* Going through YCbCr would round the values. */
  tags->matrix_coefficients =
      writer->is_lossless ? heif_matrix_coefficients_RGB_GBR : heif_matrix_coefficients_ITU_R_BT_601_6;
  tags->full_range_flag = true;
  writer->options->macOS_compatibility_workaround_no_nclx_profile = false;
  writer->options->save_two_colr_boxes_when_ICC_and_nclx_available = true;
  TRY(checked(writer, heif_image_set_nclx_color_profile(writer->image, tags)));
  size_t bytes;
  const void *profile = cicp ? NULL : metadata_bytes(metadata, TAG_PROFILE, &bytes);
  return profile ? checked(writer, heif_image_set_raw_color_profile(writer->image, "prof", profile, bytes))
                 : WEFT_OK;
}

static weft_status choose_encoder(picture_writer *writer, const char *kind) {
  const encoding *job = writer->job;
  enum heif_compression_format format = strcmp(kind, "av1") ? heif_compression_HEVC : heif_compression_AV1;
  if (heif_context_get_encoder_for_format(writer->file, format, &writer->encoder).code)
    return fail(job->error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" needs a libheif with an encoder for %s",
                job->path, kind);
  int quality = job->desc->quality ? (int)job->desc->quality : USUAL_QUALITY;
  TRY(checked(writer, heif_encoder_set_lossy_quality(writer->encoder, writer->is_lossless ? 100 : quality)));
  TRY(checked(writer, heif_encoder_set_lossless(writer->encoder, writer->is_lossless)));
  /* Full chroma resolution, as in a JPEG. */
  return checked(writer, heif_encoder_set_parameter_string(writer->encoder, "chroma", "444"));
}

static struct heif_error write_bytes(struct heif_context *file, const void *data, size_t bytes,
                                     void *stream) {
  (void)file;
  fwrite(data, 1, bytes, stream);
  return (struct heif_error){.message = ""};
}

static weft_status write_picture(picture_writer *writer, const char *kind, byte_span exif) {
  if (!writer->file || !writer->tags || !writer->options)
    return fail_memory(writer->job->error);
  TRY(choose_encoder(writer, kind));
  TRY(make_image(writer, kind));
  TRY(tag_image(writer));
  TRY(checked(writer, heif_context_encode_image(writer->file, writer->image, writer->encoder, writer->options,
                                                &writer->coded)));
  if (exif.data)
    TRY(checked(writer,
                heif_context_add_exif_metadata(writer->file, writer->coded, exif.data, (int)exif.bytes)));
  struct heif_writer output = {.writer_api_version = 1, .write = write_bytes};
  return checked(writer, heif_context_write(writer->file, &output, writer->job->stream));
}

weft_status write_heif(const encoding *job, const char *kind, byte_span exif) {
  const char *compression = job->desc->compression;
  picture_writer writer = {.job = job,
                           .is_lossless = compression && !strcmp(compression, "lossless"),
                           .file = heif_context_alloc(),
                           .tags = heif_nclx_color_profile_alloc(),
                           .options = heif_encoding_options_alloc()};
  weft_status status = write_picture(&writer, kind, exif);
  heif_image_handle_release(writer.coded);
  heif_image_release(writer.image);
  heif_encoder_release(writer.encoder);
  heif_encoding_options_free(writer.options);
  heif_nclx_color_profile_free(writer.tags);
  heif_context_free(writer.file);
  return status;
}
