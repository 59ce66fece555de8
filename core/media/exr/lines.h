/* A row of RGBA pixels, and the same as a chunk holds it: a line of little-endian values for each channel.
 * `value_bytes` is 2 or 4. */
#ifndef WEFT_MEDIA_EXR_LINES_H
#define WEFT_MEDIA_EXR_LINES_H

#include <stddef.h>

/* Two lines may be the same. The pixels are written in order and never read. */
void exr_interleave(const void *const lines[4], size_t width, size_t value_bytes, void *pixels);

/* The lines follow each other in the order of their names: A, B, G, R. */
void exr_separate(const void *pixels, size_t width, size_t value_bytes, void *lines);

#endif
