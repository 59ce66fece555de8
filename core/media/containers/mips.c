#include "media/containers/mips.h"

#include "base/format.h"

#include <stdlib.h>

/* A swizzle may spell out what a shader sees anyway, as "rg01" does. */
static bool is_swizzled(const container_header *header) {
  uint32_t channels = weft_format_describe(header->shape.format)->channels;
  for (uint32_t c = 0; *header->swizzle && c < 4; c++)
    if (header->swizzle[c] != "rgba"[c] && (c < channels || header->swizzle[c] != "0001"[c]))
      return true;
  return false;
}

static bool moves_texels(const container_header *header) {
  return is_swizzled(header) || header->is_reversed[0] || header->is_reversed[1];
}

static weft_format with_every_channel(const container_header *header) {
  const weft_format_info *info = weft_format_describe(header->shape.format);
  if (info->numeric == WEFT_NUMERIC_UINT)
    return WEFT_FORMAT_RGBA32UI;
  if (info->numeric == WEFT_NUMERIC_SINT)
    return WEFT_FORMAT_RGBA32I;
  return container_picture_format(header);
}

weft_format mips_format(const container_header *header) {
  weft_format format = header->shape.format;
  bool must_widen = format_is_compressed(format) ? moves_texels(header) : is_swizzled(header);
  return format_without_curve(must_widen ? with_every_channel(header) : format);
}

/* One mip being read. Each buffer is NULL unless it is needed. */
typedef struct mip_reader {
  const container_header *header;
  uint32_t mip;
  uint8_t *inflated; /* all its layers */
  uint8_t *stored;   /* one layer */
  uint8_t *decoded;  /* the texels of that layer's blocks */
} mip_reader;

static bool is_as_stored(const container_header *header, const weft_plane *layer, uint32_t mip) {
  return !header->is_packed && !moves_texels(header) && header_layer_bytes(header, mip) == layer->bytes;
}

static weft_status inflate_mip(mip_reader *reader) {
  const container_header *header = reader->header;
  const stored_mip *mip = &header->mips[reader->mip];
  size_t bytes = mip->stride * weft_container_mip(&header->shape, reader->mip).layers;
  uint8_t *packed = malloc(mip->packed_bytes + 1);
  reader->inflated = malloc(bytes);
  weft_status status = packed && reader->inflated
                           ? header_read(header, mip->offset, mip->packed_bytes, packed)
                           : fail_memory(header->job->error);
  if (status == WEFT_OK &&
      !header->codec->decompress(header->codec->context, packed, mip->packed_bytes, reader->inflated, bytes))
    status = decoding_damaged(header->job, "a mip cannot be inflated");
  free(packed);
  return status;
}

static weft_status fetch_layer(const mip_reader *reader, uint32_t layer, void *to) {
  const stored_mip *mip = &reader->header->mips[reader->mip];
  size_t bytes = header_layer_bytes(reader->header, reader->mip);
  if (!reader->inflated)
    return header_read(reader->header, mip->offset + layer * mip->stride, bytes, to);
  memcpy(to, reader->inflated + layer * mip->stride, bytes);
  return WEFT_OK;
}

static void unpack_rows(const container_header *header, texel_layout layout, const uint8_t *rows,
                        size_t row_bytes, const weft_plane *into) {
  if (*header->swizzle)
    layout = layout_swizzled(&layout, header->swizzle);
  for (uint32_t y = 0; y < into->height; y++) {
    weft_plane row = plane_of(plane_row(into, y), into->format, into->width, 1);
    const uint8_t *from = rows + (header->is_reversed[1] ? into->height - 1 - y : y) * row_bytes;
    texels_unpack(&layout, from, header->is_reversed[0], &row);
  }
}

static void unpack_layer(const mip_reader *reader, const weft_plane *into) {
  const container_header *header = reader->header;
  weft_format format = format_without_curve(header->shape.format);
  if (!reader->decoded) {
    texel_layout layout = header->is_packed ? header->layout : layout_of_format(format);
    unpack_rows(header, layout, reader->stored, header_row_bytes(header, reader->mip), into);
    return;
  }
  weft_plane blocks = plane_of(reader->stored, format, into->width, into->height);
  weft_plane texels = plane_of(reader->decoded, into->format, into->width, into->height);
  weft_plane_convert(&blocks, &texels);
  unpack_rows(header, layout_of_format(into->format), texels.data, texels.bytes / texels.height, into);
}

static weft_status prepare(mip_reader *reader, const weft_plane *layer) {
  const container_header *header = reader->header;
  if (header->codec)
    TRY(inflate_mip(reader));
  if (is_as_stored(header, layer, reader->mip))
    return WEFT_OK;
  if (!(reader->stored = malloc(header_layer_bytes(header, reader->mip))))
    return fail_memory(header->job->error);
  if (format_is_compressed(header->shape.format) && !(reader->decoded = malloc(layer->bytes)))
    return fail_memory(header->job->error);
  return WEFT_OK;
}

static weft_status read_layers(mip_reader *reader, const weft_plane *into) {
  const container_header *header = reader->header;
  uint32_t count = weft_container_mip(&header->shape, reader->mip).layers;
  weft_plane layer = plane_layer(into, 0);
  TRY(prepare(reader, &layer));
  for (uint32_t i = 0; i < into->layers; i++) {
    layer = plane_layer(into, i);
    TRY(fetch_layer(reader, header->is_reversed[2] ? count - 1 - i : i,
                    reader->stored ? reader->stored : layer.data));
    if (reader->stored)
      unpack_layer(reader, &layer);
  }
  return WEFT_OK;
}

weft_status mips_read(const container_header *header, uint32_t mip, const weft_plane *into) {
  mip_reader reader = {.header = header, .mip = mip};
  weft_status status = read_layers(&reader, into);
  free(reader.inflated);
  free(reader.stored);
  free(reader.decoded);
  return status;
}
