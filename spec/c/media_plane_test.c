/* Pixels in host memory, against the formats' definitions. */
#include "check.h"
#include "weft/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void convert(weft_plane from, weft_space from_space, weft_plane to, weft_space to_space) {
  from.space = from_space;
  to.space = to_space;
  weft_plane_convert(&from, &to);
}

static weft_plane make_plane(uint32_t width, uint32_t height, weft_format format) {
  size_t bytes = (size_t)width * height * weft_format_describe(format)->bytes;
  return (weft_plane){calloc(1, bytes), bytes, width, height, 1, format, WEFT_SPACE_LINEAR};
}

/* The first 32 bits of a pixel set to (r, g, b, a). */
static uint32_t stored(weft_format format, double r, double g, double b, double a) {
  uint32_t words[4] = {0};
  weft_plane_set(&(weft_plane){words, sizeof words, 1, 1, 1, format, WEFT_SPACE_LINEAR}, 0, 0, 0,
                 (double[]){r, g, b, a});
  return words[0];
}

static uint32_t half(double value) {
  return stored(WEFT_FORMAT_R16F, value, 0, 0, 0);
}

static void stores_the_bits_that_vulkan_defines(void) {
  CHECK(stored(WEFT_FORMAT_RGBA8, 1, 0.5, -3, 7) == 0xff0080ff);
  CHECK(stored(WEFT_FORMAT_SRGBA8, 0.5, 0, 1, 0.5) == 0x80ff00bc);
  CHECK(stored(WEFT_FORMAT_RGB10A2, 1, 0, 1.0 / 1023, 2.0 / 3) == (1023u | 1u << 20 | 2u << 30));
  CHECK(stored(WEFT_FORMAT_R11G11B10F, 1, -1, 1e9, 0) == (15u << 6 | (30u << 5 | 31u) << 22));
  CHECK(stored(WEFT_FORMAT_R32UI, 1e20, 0, 0, 0) == UINT32_MAX);
  CHECK(stored(WEFT_FORMAT_R32I, -2.6, 0, 0, 0) == (uint32_t)-3);
  CHECK(stored(WEFT_FORMAT_D16, 1, 0, 0, 0) == 0xffff);
  CHECK(stored(WEFT_FORMAT_D32F, 1, 0, 0, 0) == 0x3f800000);
}

static void rounds_halves_to_even(void) {
  CHECK(half(1) == 0x3c00 && half(-2) == 0xc000);
  CHECK(half(1 + 0x1p-11) == 0x3c00 && half(1 + 0x3p-11) == 0x3c02 && half(2 - 0x1p-12) == 0x4000);
  CHECK(half(0x1p-24) == 1 && half(0x1p-25) == 0 && half(0x1p-14 - 0x1p-26) == 0x400);
  CHECK(half(1e9) == 0x7bff && half(INFINITY) == 0x7c00 && (half(NAN) & 0x7fff) > 0x7c00);
}

static void every_format_keeps_a_pixel(weft_format format, const weft_format_info *info) {
  uint32_t data[2 * 2 * 2 * 4] = {0};
  weft_plane plane = {data, sizeof data, 2, 2, 2, format, WEFT_SPACE_LINEAR};
  double set[4] = {1, 0, 1, 0}, got[4];
  weft_plane_set(&plane, 1, 0, 1, set);
  weft_plane_get(&plane, 1, 0, 1, got);
  for (uint32_t i = 0; i < 4; i++)
    CHECK(got[i] == (i < info->channels ? set[i] : i == 3));
  weft_plane_get(&plane, 1, 0, 0, got);
  CHECK(got[0] == 0);
  bool is_float = info->numeric == WEFT_NUMERIC_FLOAT || info->numeric == WEFT_NUMERIC_UFLOAT ||
                  format == WEFT_FORMAT_D32F || format == WEFT_FORMAT_D32FS8;
  CHECK(is_float || stored(format, NAN, NAN, NAN, NAN) == 0);
}

/* Every code of `format`, there and back. 257 rows take the table path, and 256 the direct one. */
static void round_trips(weft_format format, weft_space space, weft_format through, uint32_t rows) {
  weft_plane start = make_plane(256, rows, format), end = make_plane(256, rows, format);
  weft_plane middle = make_plane(256, rows, through);
  uint16_t *codes = start.data;
  for (size_t i = 0; i < start.bytes / 2; i++) {
    codes[i] = (uint16_t)(i / 4 * 257);
    if (format == WEFT_FORMAT_RGBA16F && (codes[i] & 0x7fff) > 0x7c00)
      codes[i] = 0; /* NaNs do not keep their payloads */
  }
  convert(start, space, middle, WEFT_SPACE_LINEAR);
  convert(middle, WEFT_SPACE_LINEAR, end, space);
  CHECK(memcmp(start.data, end.data, start.bytes) == 0);
  free(start.data);
  free(middle.data);
  free(end.data);
}

static void converts_colour_and_leaves_alpha(void) {
  uint8_t bytes[4] = {128, 10, 255, 128};
  float floats[4];
  weft_plane from = {bytes, 4, 1, 1, 1, WEFT_FORMAT_RGBA8, WEFT_SPACE_LINEAR},
             to = {floats, 16, 1, 1, 1, WEFT_FORMAT_RGBA32F, WEFT_SPACE_LINEAR};
  convert(from, WEFT_SPACE_SRGB, to, WEFT_SPACE_LINEAR);
  CHECK(fabs(floats[0] - pow((128 / 255.0 + 0.055) / 1.055, 2.4)) < 1e-7);
  CHECK(fabs(floats[1] - 10 / 255.0 / 12.92) < 1e-9 && floats[2] == 1 && floats[3] == (float)(128 / 255.0));
  from.format = WEFT_FORMAT_R8;
  convert(from, WEFT_SPACE_LINEAR, to, WEFT_SPACE_LINEAR);
  CHECK(floats[0] == (float)(128 / 255.0) && floats[1] == 0 && floats[3] == 1);
  from.format = WEFT_FORMAT_RGBA8;
  memcpy(floats, (float[]){NAN, INFINITY, -1, 0.5f}, sizeof floats);
  convert(to, WEFT_SPACE_LINEAR, from, WEFT_SPACE_SRGB);
  CHECK(memcmp(bytes, (uint8_t[]){0, 255, 0, 128}, 4) == 0);
}

int main(void) {
  stores_the_bits_that_vulkan_defines();
  rounds_halves_to_even();
  for (weft_format format = 0; weft_format_describe(format); format++)
    if (weft_format_describe(format)->block_width == 1)
      every_format_keeps_a_pixel(format, weft_format_describe(format));
  for (uint32_t rows = 256; rows <= 257; rows++) {
    round_trips(WEFT_FORMAT_RGBA8, WEFT_SPACE_SRGB, WEFT_FORMAT_RGBA16F, rows);
    round_trips(WEFT_FORMAT_SRGBA8, WEFT_SPACE_LINEAR, WEFT_FORMAT_RGBA32F, rows);
    round_trips(WEFT_FORMAT_RGBA16, WEFT_SPACE_SRGB, WEFT_FORMAT_RGBA32F, rows);
    round_trips(WEFT_FORMAT_RGBA16F, WEFT_SPACE_LINEAR, WEFT_FORMAT_RGBA32F, rows);
  }
  converts_colour_and_leaves_alpha();
  return check_summary();
}
