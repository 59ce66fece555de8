#include "media/containers/header.h"

#include "base/format.h"
#include "media/tags.h"

#include <inttypes.h>

weft_status header_read(const container_header *header, uint64_t offset, size_t bytes, void *to) {
  if (offset > header->file.bytes || bytes > header->file.bytes - offset)
    return decoding_damaged(header->job, "it ends too soon");
  return file_read(&header->file, offset, bytes, to, header->job->error);
}

/* Depth is read as plain numbers, which every pass can take. */
static weft_format as_colour(weft_format format) {
  if (format == WEFT_FORMAT_D16)
    return WEFT_FORMAT_R16;
  return format == WEFT_FORMAT_D32F ? WEFT_FORMAT_R32F : format;
}

void header_take_codes(container_header *header, const format_codes *codes) {
  header->shape.format = as_colour(codes->format);
  header->is_packed = codes->fields;
  header->has_alpha = weft_format_describe(codes->format)->channels == 4;
  if (codes->fields) {
    header->layout = layout_of_fields(codes->fields, codes->format);
    header->has_alpha = header->layout.channels[3].bits;
  }
}

static weft_status check_limits(const container_header *header, uint64_t layers) {
  const weft_container *shape = &header->shape;
  const decoding *job = header->job;
  if (MAX(shape->width, shape->height) > PICTURE_MAX_SIZE)
    return fail(job->error, WEFT_LIMIT, NOWHERE,
                "\"%s\" is %ux%u, past the limit of %d pixels a side; scale it down", job->path, shape->width,
                shape->height, PICTURE_MAX_SIZE);
  if (MAX(layers, shape->slices) > CONTAINER_MOST_LAYERS)
    return fail(job->error, WEFT_LIMIT, NOWHERE, "\"%s\" has %" PRIu64 " %s, past the limit of %d", job->path,
                MAX(layers, shape->slices), shape->slices > layers ? "slices" : "layers",
                CONTAINER_MOST_LAYERS);
  return WEFT_OK;
}

weft_status header_settle_shape(container_header *header, uint64_t layers) {
  const weft_container *shape = &header->shape;
  TRY(check_limits(header, layers));
  if (!shape->width || !shape->height)
    return decoding_damaged(header->job, "it has no pixels");
  if (shape->cube && (shape->width != shape->height || shape->slices))
    return decoding_damaged(header->job, "it is a cube whose faces are not squares");
  if (shape->slices && layers > 1)
    return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" is an array of volumes, which no GPU has; give each volume a file",
                header->job->path);
  uint32_t largest = MAX(MAX(shape->width, shape->height), shape->slices);
  if (shape->mips > full_mip_count(largest))
    return decoding_damaged(header->job, "it has more mips than its size allows");
  header->shape.layers = (uint32_t)layers;
  return WEFT_OK;
}

weft_status header_refuse(const container_header *header, const char *what) {
  return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
              "the %s file \"%s\" holds %s, which Weft does not read; convert it to BC1 to BC7, or to plain "
              "RGBA",
              header->job->type, header->job->path, what);
}

uint64_t header_row_bytes(const container_header *header, uint32_t mip) {
  uint32_t width = mip_size(header->shape.width, mip);
  uint64_t bytes = header->is_packed ? (uint64_t)width * header->layout.bytes
                                     : weft_format_bytes(header->shape.format, width, 1);
  return header->pads_rows ? round_up(bytes, 4) : bytes;
}

uint64_t header_layer_bytes(const container_header *header, uint32_t mip) {
  uint32_t block = weft_format_describe(header->shape.format)->block_height;
  return header_row_bytes(header, mip) * blocks_across(mip_size(header->shape.height, mip), block);
}

weft_format container_picture_format(const container_header *header) {
  weft_format format = header->shape.format;
  const weft_format_info *info = weft_format_describe(format);
  uint32_t bits = format_is_compressed(format) ? 8 : channel_of(format, 0).bits;
  if (info->numeric == WEFT_NUMERIC_UNORM || info->numeric == WEFT_NUMERIC_SRGB)
    return bits > 8 ? WEFT_FORMAT_RGBA16 : WEFT_FORMAT_RGBA8;
  return format_is_float(format) && bits <= 16 ? WEFT_FORMAT_RGBA16F : WEFT_FORMAT_RGBA32F;
}

void header_tag_linear(const container_header *header) {
  if (!format_is_float(container_picture_format(header))) {
    tag_cicp(header->job->metadata, 1, 8);
    metadata_set_number(header->job->metadata, TAG_GAMMA, 1);
  }
}
