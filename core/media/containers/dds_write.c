/* Writing DDS. The legacy header is used wherever it can say everything, since many tools read no other. */
#include "base/format.h"
#include "media/containers/dds_layout.h"
#include "media/containers/write.h"
#include "media/tags.h"

#include <string.h>

enum {
  HAS_BASICS = 0x1007, /* caps, a height, a width and a pixel format */
  HAS_PITCH = 0x8,
  HAS_LINEAR_SIZE = 0x80000,
};
enum { CAPS_COMPLEX = 0x8, CAPS_TEXTURE = 0x1000, CAPS_MIPS = 0x400000 };

/* Direct3D has no BC1 without alpha, so the alpha mode has to say that. */
static weft_format direct3d_format(weft_format format) {
  if (format == WEFT_FORMAT_BC1OPAQUE)
    return WEFT_FORMAT_BC1;
  return format == WEFT_FORMAT_BC1OPAQUESRGB ? WEFT_FORMAT_BC1SRGB : format;
}

/* Straight alpha needs saying only of floats, which are otherwise taken for premultiplied. */
static uint32_t alpha_mode_of(const encoding *job, const weft_container *from) {
  if (direct3d_format(from->format) != from->format)
    return ALPHA_OPAQUE;
  if (from->premultiplied)
    return ALPHA_PREMULTIPLIED;
  bool is_said = metadata_text(&job->desc->metadata, TAG_ALPHA) != NULL;
  return is_said && format_is_float(from->format) ? ALPHA_STRAIGHT : ALPHA_UNKNOWN;
}

static dds_dx10 make_dx10(const encoding *job, const weft_container *from) {
  return (dds_dx10){.format = codes_of_format(direct3d_format(from->format))->dxgi,
                    .dimension = from->slices ? DIMENSION_3D : DIMENSION_2D,
                    .flags = from->cube ? DX10_IS_CUBE : 0,
                    .layers = from->cube ? from->layers / 6 : from->layers,
                    .alpha = alpha_mode_of(job, from)};
}

/* Colours that were only assumed to be sRGB need no header that says so. */
static dds_pixel_format choose_pixels(const encoding *job, const weft_container *from, const dds_dx10 *dx10) {
  bool is_assumed = metadata_find(&job->desc->metadata, TAG_SRGB_ASSUMED) != NULL;
  weft_format format = is_assumed ? format_without_curve(from->format) : from->format;
  bool is_plain = dx10->layers == 1 && dx10->alpha == ALPHA_UNKNOWN;
  if (is_plain && format == WEFT_FORMAT_RGBA8)
    return (dds_pixel_format){.bytes = sizeof(dds_pixel_format),
                              .flags = DDS_RGB | DDS_HAS_ALPHA,
                              .bits = 32,
                              .masks = {0xff, 0xff00, 0xff0000, 0xff000000}};
  uint32_t fourcc = is_plain ? codes_of_format(format)->fourcc : 0;
  return (dds_pixel_format){.bytes = sizeof(dds_pixel_format),
                            .flags = DDS_FOURCC,
                            .fourcc = fourcc ? fourcc : FOURCC('D', 'X', '1', '0')};
}

static void flag_normals(const encoding *job, dds_pixel_format *pixels) {
  const char *normals = metadata_text(&job->desc->metadata, TAG_NORMALS);
  pixels->flags |= normals ? DDS_NORMALS : 0;
  if (normals && !strcmp(normals, "swizzled") && pixels->flags & DDS_FOURCC)
    pixels->bits = DDS_X_IN_ALPHA;
}

/* Whether a reader would otherwise take it for sRGB. */
static bool needs_linear_mark(const weft_container *from, const dds_pixel_format *pixels) {
  return from->space == WEFT_SPACE_LINEAR && format_with_curve(from->format) != from->format &&
         pixels->fourcc != FOURCC('D', 'X', '1', '0') && !(pixels->flags & DDS_NORMALS);
}

static dds_legacy make_legacy(const weft_container *from, dds_pixel_format pixels) {
  const weft_format_info *format = weft_format_describe(from->format);
  bool is_compressed = format_is_compressed(from->format);
  bool is_complex = from->mips > 1 || from->cube || from->slices;
  return (dds_legacy){
      .magic = FOURCC('D', 'D', 'S', ' '),
      .bytes = sizeof(dds_legacy) - sizeof(uint32_t),
      .flags = HAS_BASICS | HAS_MIP_COUNT | (is_compressed ? HAS_LINEAR_SIZE : HAS_PITCH) |
               (from->slices ? HAS_DEPTH : 0),
      .height = from->height,
      .width = from->width,
      .pitch = (uint32_t)format_bytes(format, from->width, is_compressed ? from->height : 1),
      .depth = from->slices,
      .mips = from->mips,
      .reserved = {needs_linear_mark(from, &pixels) ? DDS_LINEAR_MARK : 0},
      .format = pixels,
      .caps = {CAPS_TEXTURE | (is_complex ? CAPS_COMPLEX : 0) | (from->mips > 1 ? CAPS_MIPS : 0),
               (from->cube ? IS_CUBE | ALL_FACES : 0) | (from->slices ? IS_VOLUME : 0)}};
}

/* A DDS keeps the mips of one layer together, where a container keeps the layers of one mip. */
static weft_status write_layer(const encoding *job, const weft_container *from, uint32_t layer) {
  for (uint32_t mip = 0; mip < from->mips; mip++) {
    weft_plane plane = weft_container_mip(from, mip);
    size_t bytes = plane.bytes / from->layers;
    TRY(encoding_write(job, (const uint8_t *)plane.data + layer * bytes, bytes, job->error));
  }
  return WEFT_OK;
}

weft_status encode_dds(const encoding *job, const weft_container *from) {
  if (job->desc->compression && strcmp(job->desc->compression, "none") != 0)
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE, "the DDS file \"%s\" can have no compression \"%s\"",
                job->path, job->desc->compression);
  dds_dx10 dx10 = make_dx10(job, from);
  dds_pixel_format pixels = choose_pixels(job, from, &dx10);
  flag_normals(job, &pixels);
  dds_legacy legacy = make_legacy(from, pixels);
  TRY(encoding_write(job, &legacy, sizeof legacy, job->error));
  if (legacy.format.fourcc == FOURCC('D', 'X', '1', '0'))
    TRY(encoding_write(job, &dx10, sizeof dx10, job->error));
  for (uint32_t layer = 0; layer < from->layers; layer++)
    TRY(write_layer(job, from, layer));
  return WEFT_OK;
}
