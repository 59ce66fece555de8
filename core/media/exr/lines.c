#include "media/exr/lines.h"

#include <endian.h>
#include <half.h>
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
  static void separate##bits(const uint##bits##_t *restrict pixels, size_t width,                            \
                             stored##bits *restrict red, stored##bits *restrict green,                       \
                             stored##bits *restrict blue, stored##bits *restrict alpha) {                    \
    for (size_t x = 0; x < width; x++) {                                                                     \
      red[x] = htole##bits(pixels[4 * x]);                                                                   \
      green[x] = htole##bits(pixels[4 * x + 1]);                                                             \
      blue[x] = htole##bits(pixels[4 * x + 2]);                                                              \
      alpha[x] = htole##bits(pixels[4 * x + 3]);                                                             \
    }                                                                                                        \
  }

DEFINE_FOR(16)
DEFINE_FOR(32)

void exr_interleave(const void *const lines[4], size_t width, size_t value_bytes, void *pixels) {
  if (value_bytes == 2)
    interleave16(lines, width, pixels);
  else
    interleave32(lines, width, pixels);
}

void exr_separate(const void *pixels, size_t width, size_t value_bytes, void *const lines[4]) {
  if (value_bytes == 2)
    separate16(pixels, width, lines[0], lines[1], lines[2], lines[3]);
  else
    separate32(pixels, width, lines[0], lines[1], lines[2], lines[3]);
}

typedef union float_bits {
  float value;
  uint32_t bits;
} float_bits;

static inline float load(const void *line, exr_value type, size_t x) {
  if (type == EXR_VALUE_HALF)
    return imath_half_to_float(le16toh(((const stored16 *)line)[x]));
  uint32_t bits = le32toh(((const stored32 *)line)[x]);
  return type == EXR_VALUE_UINT ? (float)bits : (float_bits){.bits = bits}.value;
}

void exr_convert(const void *from, exr_value from_type, size_t width, void *to, exr_value to_type) {
  if (to_type == EXR_VALUE_HALF)
    for (size_t x = 0; x < width; x++)
      ((stored16 *)to)[x] = htole16(imath_float_to_half(load(from, from_type, x)));
  else
    for (size_t x = 0; x < width; x++)
      ((stored32 *)to)[x] = htole32((float_bits){.value = load(from, from_type, x)}.bits);
}
