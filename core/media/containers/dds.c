/* The headers of a DDS file: the legacy one, and DX10's after it. */
#include "base/format.h"
#include "media/containers/dds_layout.h"
#include "media/containers/unread.h"
#include "media/tags.h"

static bool is_normal_map(const dds_pixel_format *format) {
  return format->flags & DDS_NORMALS || format->bits == DDS_X_IN_ALPHA ||
         format->fourcc == FOURCC('R', 'X', 'G', 'B');
}

/* A header that could not say sRGB leaves colours of 8 bits to be taken for that, as in other pictures. */
static void guess_space(container_header *header) {
  if (format_with_curve(header->shape.format) == header->shape.format)
    return;
  header->shape.space = WEFT_SPACE_SRGB;
  metadata_set_number(header->job->metadata, TAG_SRGB_ASSUMED, 1);
}

static void take_alpha_mode(container_header *header, uint32_t mode) {
  weft_container *shape = &header->shape;
  header->has_alpha &= mode != ALPHA_OPAQUE;
  shape->premultiplied = mode == ALPHA_PREMULTIPLIED;
  if (mode == ALPHA_OPAQUE && format_without_curve(shape->format) == WEFT_FORMAT_BC1)
    shape->format = WEFT_FORMAT_BC1OPAQUE;
  if (mode == ALPHA_STRAIGHT || mode == ALPHA_CUSTOM)
    metadata_set_text(header->job->metadata, TAG_ALPHA, "straight");
  if (shape->premultiplied)
    tag_premultiplied_light(header->job->metadata);
}

static weft_status take_dx10(container_header *header, const dds_legacy *legacy) {
  weft_container *shape = &header->shape;
  dds_dx10 dx10;
  TRY(header_read(header, sizeof *legacy, sizeof dx10, &dx10));
  const format_codes *codes = codes_of_dxgi(dx10.format);
  if (!codes)
    return header_refuse(header, unread_dxgi(dx10.format).text);
  header_take_codes(header, codes);
  if (weft_format_describe(shape->format)->numeric == WEFT_NUMERIC_SRGB)
    shape->space = WEFT_SPACE_SRGB;
  else if (codes_are_typeless(codes) && !is_normal_map(&legacy->format))
    guess_space(header);
  take_alpha_mode(header, dx10.alpha & ALPHA_MODES);
  shape->height = dx10.dimension == DIMENSION_1D ? MAX(shape->height, 1) : shape->height;
  shape->slices = dx10.dimension == DIMENSION_3D ? MAX(legacy->depth, 1) : 0;
  shape->cube = dx10.flags & DX10_IS_CUBE;
  return header_settle_shape(header, (uint64_t)MAX(dx10.layers, 1) * (shape->cube ? 6 : 1));
}

static weft_status take_fourcc(container_header *header, uint32_t fourcc) {
  const format_codes *codes = codes_of_fourcc(fourcc);
  if (!codes)
    return header_refuse(header, unread_fourcc(fourcc).text);
  header_take_codes(header, codes);
  if (fourcc == FOURCC('D', 'X', 'T', '2') || fourcc == FOURCC('D', 'X', 'T', '4')) {
    header->shape.premultiplied = true;
    metadata_set_text(header->job->metadata, TAG_ALPHA, "premultiplied");
  } else if (fourcc == FOURCC('R', 'X', 'G', 'B')) { /* a normal map with its x in alpha */
    strcpy(header->swizzle, "agb1");
  }
  return WEFT_OK;
}

static weft_status take_legacy(container_header *header, const dds_legacy *legacy) {
  weft_container *shape = &header->shape;
  const dds_pixel_format *format = &legacy->format;
  TRY(format->flags & DDS_FOURCC ? take_fourcc(header, format->fourcc) : dds_take_masks(header, format));
  if (!is_normal_map(format) && legacy->reserved[0] != DDS_LINEAR_MARK)
    guess_space(header);
  shape->cube = legacy->caps[1] & IS_CUBE;
  if (shape->cube && (legacy->caps[1] & ALL_FACES) != ALL_FACES)
    return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" is a cube that lacks some faces; export it with all six", header->job->path);
  bool is_volume = legacy->caps[1] & IS_VOLUME || (legacy->flags & HAS_DEPTH && legacy->depth > 1);
  shape->slices = is_volume ? MAX(legacy->depth, 1) : 0;
  return header_settle_shape(header, shape->cube ? 6 : 1);
}

/* Each layer has its mips in a row, but each mip of a volume its slices. Returns where they all end. */
static uint64_t place_mips(container_header *header, uint64_t start) {
  const weft_container *shape = &header->shape;
  uint64_t chain = 0;
  for (uint32_t mip = 0; mip < shape->mips; mip++) {
    header->mips[mip].offset = start + chain;
    chain += header_layer_bytes(header, mip) * mip_size(shape->slices, mip);
  }
  for (uint32_t mip = 0; mip < shape->mips; mip++)
    header->mips[mip].stride = shape->slices ? header_layer_bytes(header, mip) : chain;
  return start + chain * shape->layers;
}

/* Takes this reading of the header if it gives the file's very length. */
static bool try_reading(container_header *header, container_header reading, uint64_t start) {
  if (place_mips(&reading, start) != header->file.bytes)
    return false;
  *header = reading;
  return true;
}

/* Some tools pad each row and do not say so, count faces as cubes, or leave a count of mips that their flags
 * disown. Only the file's length tells. */
static weft_status find_mips(container_header *header, const dds_legacy *legacy, uint64_t start) {
  container_header padded = *header, fewer_cubes = *header, one_mip = *header;
  padded.pads_rows = true;
  fewer_cubes.shape.layers /= 6;
  one_mip.shape.mips = 1;
  if (try_reading(header, padded, start) || place_mips(header, start) <= header->file.bytes)
    return WEFT_OK;
  if (header->shape.cube && header->shape.layers % 36 == 0 && try_reading(header, fewer_cubes, start))
    return WEFT_OK;
  if (!(legacy->flags & HAS_MIP_COUNT) && try_reading(header, one_mip, start))
    return WEFT_OK;
  return decoding_damaged(header->job, "it ends before its last texel");
}

weft_status dds_read_header(container_header *header) {
  dds_legacy legacy;
  TRY(header_read(header, 0, sizeof legacy, &legacy));
  if (!legacy.format.flags && legacy.format.fourcc) /* as Unreal Engine 2 wrote it */
    legacy.format.flags = DDS_FOURCC;
  header->shape =
      (weft_container){.width = legacy.width, .height = legacy.height, .mips = MAX(legacy.mips, 1)};
  bool has_dx10 = legacy.format.flags & DDS_FOURCC && legacy.format.fourcc == FOURCC('D', 'X', '1', '0');
  TRY(has_dx10 ? take_dx10(header, &legacy) : take_legacy(header, &legacy));
  if (is_normal_map(&legacy.format))
    metadata_set_text(header->job->metadata, TAG_NORMALS,
                      legacy.format.bits == DDS_X_IN_ALPHA ? "swizzled" : "flagged");
  if (!header->shape.premultiplied && !format_is_float(header->shape.format))
    metadata_set_text(header->job->metadata, TAG_ALPHA, "straight");
  if (header->shape.space == WEFT_SPACE_LINEAR)
    header_tag_linear(header);
  return find_mips(header, &legacy, sizeof legacy + (has_dx10 ? sizeof(dds_dx10) : 0));
}
