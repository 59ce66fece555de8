/* Random images, and what the passes must make of them. */
#include "bench.h"

#include <math.h>
#include <string.h>

/* Each input value is one of this many levels, so that its result can be looked up. */
enum { LEVELS = 2048 };

/* SplitMix64's finalizer. Each 16 bits of it pick one channel's level. */
static uint64_t random_pixel(uint32_t seed, size_t index) {
  uint64_t bits = (((uint64_t)seed << 40) + index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static uint32_t level_of(uint64_t pixel, size_t channel) {
  return (pixel >> 16 * channel) % LEVELS;
}

/* Every half from 0.5 up to 2, or whole numbers, to which a float adds 1 exactly. */
static double level_value(const workload *work, uint32_t level) {
  return work->halves ? ldexp(1024 + level % 1024, (int)(level / 1024) - 11) : level;
}

/* The bits of a value that the format holds exactly. Positive values and their bits have the same order. */
static uint32_t code_of(const workload *work, double value) {
  float single = (float)value;
  uint32_t bits;
  memcpy(&bits, &single, sizeof bits);
  return work->halves ? (bits >> 13) - ((127 - 15) << 10) : bits;
}

/* The end of the chain if every store rounds down (`side` -1) or up (1). */
static double bound(const workload *work, double value, int side) {
  for (uint32_t pass = 0; pass < work->passes; pass++) {
    value = value * work->scale + work->bias;
    if (work->halves) {
      double step = ldexp(1, ilogb(value) - 10);
      double steps = value * (1 + side * 1e-6) / step; /* allows for the shader's own 32-bit arithmetic */
      value = (side < 0 ? floor(steps) : ceil(steps)) * step;
    }
  }
  return value;
}

void pixels_fill(const workload *work, void *pixels, uint32_t seed) {
  uint32_t codes[LEVELS];
  for (uint32_t level = 0; level < LEVELS; level++)
    codes[level] = code_of(work, level_value(work, level));
  for (size_t i = 0; i < (size_t)work->width * work->height; i++) {
    uint64_t pixel = random_pixel(seed, i);
    for (size_t c = 0; c < 4; c++)
      if (work->halves)
        ((uint16_t *)pixels)[4 * i + c] = (uint16_t)codes[level_of(pixel, c)];
      else
        ((uint32_t *)pixels)[4 * i + c] = codes[level_of(pixel, c)];
  }
}

void pixels_check(const workload *work, result frame) {
  uint32_t low[LEVELS], high[LEVELS];
  for (uint32_t level = 0; level < LEVELS; level++) {
    low[level] = code_of(work, bound(work, level_value(work, level), -1));
    high[level] = code_of(work, bound(work, level_value(work, level), 1));
  }
  const uint16_t *halves = frame.pixels;
  const uint32_t *floats = frame.pixels;
  for (size_t i = 0; i < (size_t)work->width * work->height; i++) {
    uint64_t pixel = random_pixel(frame.seed, i);
    for (size_t c = 0; c < 4; c++) {
      uint32_t level = level_of(pixel, c), code = work->halves ? halves[4 * i + c] : floats[4 * i + c];
      if (code < low[level] || code > high[level])
        give_up("wrong output: channel %zu of pixel (%zu, %zu) has the bits %#x, not %#x to %#x", c,
                i % work->width, i / work->width, code, low[level], high[level]);
    }
  }
}
