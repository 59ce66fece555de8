/* One row of a PNG, between a plane's RGBA pixels and what is deflated: a byte that names a filter, and the
 * differences of big-endian samples from what that predicts. */
#ifndef WEFT_MEDIA_PNG_FILTERS_H
#define WEFT_MEDIA_PNG_FILTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Undoing a filter reads, and leaves as it is, up to this much after each of its rows. */
enum { ROW_SLACK = 8 };

typedef struct row_shape {
  size_t width;
  size_t channels;     /* grey, grey and alpha, RGB, or RGBA */
  size_t sample_bytes; /* 1 or 2 */
} row_shape;

/* With the filter's byte. */
static inline size_t row_bytes(row_shape shape) {
  return 1 + shape.width * shape.channels * shape.sample_bytes;
}

/* Makes a row of four channels, with a filter that is quick to undo. `above` is NULL for the first. */
void row_filter(row_shape shape, const uint8_t *pixels, const uint8_t *above, uint8_t *row);

/* In place. `above` has been through this, or is zeros. False if there is no such filter. */
bool row_unfilter(row_shape shape, uint8_t *row, const uint8_t *above);

/* Makes pixels of an unfiltered row. They are written in order and never read. */
void row_expand(row_shape shape, const uint8_t *row, void *pixels);

#endif
