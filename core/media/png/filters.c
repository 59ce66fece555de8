#include "media/png/filters.h"

#include "base/number.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* For a function whose loops are quick only once the compiler knows the size of a pixel. */
#define SPECIALIZED static inline __attribute__((always_inline))

enum { NONE, SUB, UP, AVERAGE, PAETH };

/* ---- Filtering ---- */

static void subtract8(const uint8_t *samples, const uint8_t *predicted, size_t count, uint8_t *restrict to) {
  for (size_t i = 0; i < count; i++)
    to[i] = (uint8_t)(samples[i] - predicted[i]);
}

static void subtract16(const uint16_t *samples, const uint16_t *predicted, size_t count,
                       uint8_t *restrict to) {
  for (size_t i = 0; i < count; i++) {
    to[2 * i] = (uint8_t)((samples[i] >> 8) - (predicted[i] >> 8));
    to[2 * i + 1] = (uint8_t)(samples[i] - predicted[i]);
  }
}

static void subtract(row_shape shape, const void *pixels, const void *predicted, size_t count, uint8_t *to) {
  if (shape.sample_bytes == 1)
    subtract8(pixels, predicted, 4 * count, to);
  else
    subtract16(pixels, predicted, 4 * count, to);
}

static size_t distance_between(const uint8_t *a, const uint8_t *b, size_t bytes) {
  uint32_t sum = 0;
  for (size_t i = 0; i < bytes; i++)
    sum += abs(a[i] - b[i]);
  return sum;
}

/* Samples of 16 bits that were made from 8 keep coming back to a few values, and their differences do not. */
static bool has_few_values(const uint16_t *samples, size_t width) {
  enum { FEW = 256, GREEN = 1 };
  uint64_t seen[(UINT16_MAX + 1) / 64] = {0};
  size_t values = 0, changes = 0;
  for (size_t x = 1; x < width && values <= FEW; x++) {
    uint16_t value = samples[4 * x + GREEN];
    changes += value != samples[4 * (x - 1) + GREEN];
    values += !(seen[value / 64] >> value % 64 & 1);
    seen[value / 64] |= UINT64_C(1) << value % 64;
  }
  return values <= FEW && changes > 2 * values;
}

static int choose_filter(row_shape shape, const uint8_t *pixels, const uint8_t *above) {
  size_t step = 4 * shape.sample_bytes, rest = (shape.width - 1) * step;
  size_t upward = above ? distance_between(pixels, above, rest) : SIZE_MAX;
  if (upward > 0 && shape.sample_bytes == 2 && has_few_values((const uint16_t *)pixels, shape.width))
    return NONE;
  return upward < distance_between(pixels + step, pixels, rest) ? UP : SUB;
}

static void make_big_endian(const uint16_t *samples, size_t count, uint8_t *restrict to) {
  for (size_t i = 0; i < count; i++) {
    to[2 * i] = (uint8_t)(samples[i] >> 8);
    to[2 * i + 1] = (uint8_t)samples[i];
  }
}

void row_filter(row_shape shape, const uint8_t *pixels, const uint8_t *above, uint8_t *row) {
  static const uint16_t black[4];
  size_t step = 4 * shape.sample_bytes;
  int filter = row[0] = (uint8_t)choose_filter(shape, pixels, above);
  if (filter == NONE) {
    make_big_endian((const uint16_t *)pixels, 4 * shape.width, row + 1);
  } else if (filter == UP) {
    subtract(shape, pixels, above, shape.width, row + 1);
  } else {
    subtract(shape, pixels, black, 1, row + 1);
    subtract(shape, pixels + step, pixels, shape.width - 1, row + 1 + step);
  }
}

/* ---- Unfiltering ---- */

/* A pixel waits for the one on its left, so only its own bytes can go side by side. Each has a lane. */
typedef int16_t lanes __attribute__((vector_size(16)));
typedef uint8_t pixel_bytes __attribute__((vector_size(ROW_SLACK)));

static inline lanes load(const uint8_t *from) {
  pixel_bytes bytes;
  memcpy(&bytes, from, sizeof bytes);
  return __builtin_convertvector(bytes, lanes);
}

static inline lanes choose(lanes mask, lanes chosen, lanes other) {
  return other ^ ((chosen ^ other) & mask);
}

/* Whichever of the three is nearest to left + up - corner. With left and up sorted, the higher wins while
 * 3 corner <= 2 low + high, and the lower once 3 corner >= low + 2 high: half the steps of three distances.
 */
static inline lanes paeth(lanes left, lanes up, lanes corner) {
  lanes low, high, pivot = 3 * corner - up - left;
  for (size_t i = 0; i < ROW_SLACK; i++) {
    low[i] = MIN(left[i], up[i]);
    high[i] = MAX(left[i], up[i]);
  }
  return choose(pivot > low, choose(high > pivot, corner, low), high);
}

SPECIALIZED void add_predictions(int filter, size_t step, uint8_t *row, const uint8_t *above, size_t bytes) {
  lanes left = {0}, corner = {0}, difference = load(row);
  for (size_t at = 0; at < bytes; at += step) {
    lanes up = load(above + at);
    lanes predicted = filter == SUB ? left : filter == AVERAGE ? (left + up) >> 1 : paeth(left, up, corner);
    left = (difference + predicted) & 0xff;
    corner = up;
    /* Ahead of the store, which would otherwise hold up a load from just beside it. */
    difference = load(row + at + step);
    pixel_bytes result = __builtin_convertvector(left, pixel_bytes);
    uint64_t word;
    memcpy(&word, &result, sizeof word);
    memcpy(row + at, &word, step);
  }
}

SPECIALIZED void unfilter_pixels(int filter, size_t step, uint8_t *row, const uint8_t *above, size_t bytes) {
  if (filter == SUB)
    add_predictions(SUB, step, row, above, bytes);
  else if (filter == AVERAGE)
    add_predictions(AVERAGE, step, row, above, bytes);
  else
    add_predictions(PAETH, step, row, above, bytes);
}

static void unfilter_leftward(int filter, size_t step, uint8_t *row, const uint8_t *above, size_t bytes) {
  switch (step) {
  case 1:
    unfilter_pixels(filter, 1, row, above, bytes);
    break;
  case 2:
    unfilter_pixels(filter, 2, row, above, bytes);
    break;
  case 3:
    unfilter_pixels(filter, 3, row, above, bytes);
    break;
  case 4:
    unfilter_pixels(filter, 4, row, above, bytes);
    break;
  case 6:
    unfilter_pixels(filter, 6, row, above, bytes);
    break;
  default:
    unfilter_pixels(filter, 8, row, above, bytes);
  }
}

static void add_above(uint8_t *restrict row, const uint8_t *restrict above, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    row[i] += above[i];
}

bool row_unfilter(row_shape shape, uint8_t *row, const uint8_t *above) {
  int filter = row[0];
  size_t bytes = row_bytes(shape) - 1;
  if (filter == UP)
    add_above(row + 1, above + 1, bytes);
  else if (filter != NONE && filter <= PAETH)
    unfilter_leftward(filter, shape.channels * shape.sample_bytes, row + 1, above + 1, bytes);
  return filter <= PAETH;
}

/* ---- Expanding ---- */

SPECIALIZED void expand(size_t channels, size_t sample_bytes, const uint8_t *restrict from, size_t width,
                        void *restrict pixels) {
  bool has_alpha = channels % 2 == 0;
  for (size_t x = 0; x < width; x++, from += channels * sample_bytes)
    for (size_t c = 0; c < 4; c++) {
      const uint8_t *sample = from + (c == 3 ? channels - 1 : channels < 3 ? 0 : c) * sample_bytes;
      bool is_opaque = c == 3 && !has_alpha;
      if (sample_bytes == 1)
        ((uint8_t *)pixels)[4 * x + c] = is_opaque ? UINT8_MAX : sample[0];
      else
        ((uint16_t *)pixels)[4 * x + c] = is_opaque ? UINT16_MAX : (uint16_t)(sample[0] << 8 | sample[1]);
    }
}

/* The commonest kind gets a word at a time. The byte after each pixel gives way to its alpha. */
static void expand_rgb8(const uint8_t *restrict from, size_t width, uint8_t *restrict pixels) {
  for (size_t x = 0; x < width; x++) {
    uint32_t pixel;
    memcpy(&pixel, from + 3 * x, sizeof pixel);
    pixel |= htobe32(UINT8_MAX);
    memcpy(pixels + 4 * x, &pixel, sizeof pixel);
  }
}

SPECIALIZED void expand_channels(size_t channels, row_shape shape, const uint8_t *from, void *pixels) {
  if (shape.sample_bytes == 2)
    expand(channels, 2, from, shape.width, pixels);
  else if (channels == 3)
    expand_rgb8(from, shape.width, pixels);
  else
    expand(channels, 1, from, shape.width, pixels);
}

void row_expand(row_shape shape, const uint8_t *row, void *pixels) {
  if (shape.channels == 1)
    expand_channels(1, shape, row + 1, pixels);
  else if (shape.channels == 2)
    expand_channels(2, shape, row + 1, pixels);
  else if (shape.channels == 3)
    expand_channels(3, shape, row + 1, pixels);
  else
    expand_channels(4, shape, row + 1, pixels);
}
