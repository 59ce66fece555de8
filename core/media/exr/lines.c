#include "media/exr/lines.h"

#include <endian.h>
#include <stdint.h>

/* A line of floats may follow an odd number of halves. */
typedef uint16_t stored16;
typedef uint32_t stored32 __attribute__((aligned(2)));

#define DEFINE_FOR(bits)                                                                                     \
  static void interleave##bits(const void *const lines[4], size_t width, uint##bits##_t *restrict pixels) {  \
    const stored##bits *red = lines[0], *green = lines[1], *blue = lines[2], *alpha = lines[3];              \
    for (size_t x = 0; x < width; x++) {                                                                     \
      pixels[4 * x] = le##bits##toh(red[x]);                                                                 \
      pixels[4 * x + 1] = le##bits##toh(green[x]);                                                           \
      pixels[4 * x + 2] = le##bits##toh(blue[x]);                                                            \
      pixels[4 * x + 3] = le##bits##toh(alpha[x]);                                                           \
    }                                                                                                        \
  }                                                                                                          \
  static void separate##bits(const uint##bits##_t *restrict pixels, size_t width, uint##bits##_t *lines) {   \
    for (size_t x = 0; x < width; x++)                                                                       \
      for (size_t c = 0; c < 4; c++)                                                                         \
        lines[(3 - c) * width + x] = htole##bits(pixels[4 * x + c]);                                         \
  }

DEFINE_FOR(16)
DEFINE_FOR(32)

void exr_interleave(const void *const lines[4], size_t width, size_t value_bytes, void *pixels) {
  if (value_bytes == 2)
    interleave16(lines, width, pixels);
  else
    interleave32(lines, width, pixels);
}

void exr_separate(const void *pixels, size_t width, size_t value_bytes, void *lines) {
  if (value_bytes == 2)
    separate16(pixels, width, lines);
  else
    separate32(pixels, width, lines);
}
