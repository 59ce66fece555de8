/* A row of RGBA pixels, and the same as a chunk holds it: a line of little-endian values for each channel.
 * `value_bytes` is 2 or 4. */
#ifndef WEFT_MEDIA_EXR_LINES_H
#define WEFT_MEDIA_EXR_LINES_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Numbered as the format numbers them. */
typedef enum exr_value { EXR_VALUE_UINT, EXR_VALUE_HALF, EXR_VALUE_FLOAT } exr_value;

static inline size_t exr_value_bytes(exr_value type) {
  return type == EXR_VALUE_HALF ? 2 : 4;
}

/* Two lines may be the same. The pixels are written in order and never read. */
void exr_interleave(const void *const lines[4], size_t width, size_t value_bytes, void *pixels);

/* No two lines may be the same. */
void exr_separate(const void *pixels, size_t width, size_t value_bytes, void *const lines[4]);

/* Copies a line to one of halves or floats, rounding to nearest. */
void exr_convert(const void *from, exr_value from_type, size_t width, void *to, exr_value to_type);

#ifdef __cplusplus
}
#endif

#endif
