/* How many bytes pixels take. Rows are tightly packed, and a block that the edge cuts takes its whole size.
 */
#ifndef WEFT_BASE_FORMAT_H
#define WEFT_BASE_FORMAT_H

#include "weft/format.h"

static inline uint64_t blocks_across(uint32_t pixels, uint32_t block) {
  return ((uint64_t)pixels + block - 1) / block;
}

static inline bool format_is_compressed(weft_format format) {
  return weft_format_describe(format)->block_width > 1;
}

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

#endif
