/* How many bytes pixels take. Rows are tightly packed, and a block that the edge cuts takes its whole size.
 */
#ifndef WEFT_BASE_FORMAT_H
#define WEFT_BASE_FORMAT_H

#include "base/number.h"
#include "weft/format.h"

static inline uint32_t mip_size(uint32_t size, uint32_t mip) {
  return MAX(size >> mip, 1);
}

/* How many mips lead from a side of at least 1 down to 1. */
static inline uint32_t full_mip_count(uint32_t longest) {
  return 32 - (uint32_t)__builtin_clz(longest);
}

static inline uint64_t blocks_across(uint32_t pixels, uint32_t block) {
  return ((uint64_t)pixels + block - 1) / block;
}

static inline bool format_is_compressed(weft_format format) {
  return weft_format_describe(format)->block_width > 1;
}

static inline bool format_is_float(weft_format format) {
  weft_numeric numeric = weft_format_describe(format)->numeric;
  return numeric == WEFT_NUMERIC_FLOAT || numeric == WEFT_NUMERIC_UFLOAT;
}

/* The format of the same bytes that a sampler decodes as sRGB, and the one that it does not. Each gives the
 * format itself if there is no other. */
weft_format format_with_curve(weft_format format);
weft_format format_without_curve(weft_format format);

/* Of one row of blocks. */
static inline uint64_t format_row_bytes(const weft_format_info *format, uint32_t width) {
  return blocks_across(width, format->block_width) * format->bytes;
}

static inline uint64_t format_bytes(const weft_format_info *format, uint32_t width, uint32_t height) {
  return format_row_bytes(format, width) * blocks_across(height, format->block_height);
}

/* Where the block that holds the pixel (x, y) starts, in rows of `row_width` pixels. */
static inline uint64_t format_offset(const weft_format_info *format, uint32_t row_width, uint32_t x,
                                     uint32_t y) {
  return format_row_bytes(format, row_width) * (y / format->block_height) +
         (uint64_t)format->bytes * (x / format->block_width);
}

/* Of one layer, in linear space. */
static inline weft_plane plane_of(void *data, weft_format format, uint32_t width, uint32_t height) {
  return (weft_plane){.data = data,
                      .bytes = weft_format_bytes(format, width, height),
                      .width = width,
                      .height = height,
                      .layers = 1,
                      .format = format};
}

static inline weft_plane plane_layer(const weft_plane *plane, uint32_t index) {
  weft_plane layer = plane_of(NULL, plane->format, plane->width, plane->height);
  layer.data = (char *)plane->data + index * layer.bytes;
  layer.space = plane->space;
  return layer;
}

#endif
