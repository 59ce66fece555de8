/* BC1 to BC5, and whole planes of blocks. */
#include "media/containers/blocks.h"

#include "base/format.h"
#include "media/channel.h"

static void take_565(bit_reader *reader, float rgb[3]) {
  rgb[2] = (float)bits_take(reader, 5) / 31;
  rgb[1] = (float)bits_take(reader, 6) / 63;
  rgb[0] = (float)bits_take(reader, 5) / 31;
}

/* A BC1 block whose ends are in rising order has only one colour between them. Its fourth is black. */
static bool has_black(const uint8_t *block) {
  return (block[0] | block[1] << 8) <= (block[2] | block[3] << 8);
}

static void decode_colours(const uint8_t *block, bool with_black, block_texels *texels) {
  bit_reader reader = {block, 0};
  float palette[4][3];
  take_565(&reader, palette[0]);
  take_565(&reader, palette[1]);
  for (int c = 0; c < 3; c++) {
    float first = palette[0][c], second = palette[1][c];
    palette[2][c] = with_black ? (first + second) / 2 : (2 * first + second) / 3;
    palette[3][c] = with_black ? 0 : (first + 2 * second) / 3;
  }
  for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
    memcpy(texels->rgba[i], palette[bits_take(&reader, 2)], sizeof *palette);
}

static void cut_out_black(const uint8_t *block, block_texels *texels) {
  bit_reader reader = {block, 32};
  for (uint32_t i = 0; has_black(block) && i < BLOCK_TEXELS; i++)
    texels->rgba[i][3] = bits_take(&reader, 2) == 3 ? 0 : 1;
}

static void decode_plain_alpha(const uint8_t *block, block_texels *texels) {
  bit_reader reader = {block, 0};
  for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
    texels->rgba[i][3] = (float)bits_take(&reader, 4) / 15;
}

/* Eight values from one end to the other; or, if the ends rise, six, and the least and greatest there are. */
static void decode_ramp(const uint8_t *block, weft_numeric numeric, uint32_t c, block_texels *texels) {
  bool is_signed = numeric == WEFT_NUMERIC_SNORM;
  channel end = {.numeric = is_signed ? WEFT_NUMERIC_SNORM : WEFT_NUMERIC_UNORM, .bits = 8};
  bool rises = is_signed ? signed_code(end, block[0]) <= signed_code(end, block[1]) : block[0] <= block[1];
  double first = channel_decode(end, block[0]), second = channel_decode(end, block[1]);
  float palette[8] = {(float)first, (float)second, [6] = is_signed ? -1 : 0, [7] = 1};
  for (int step = 1, steps = rises ? 5 : 7; step < steps; step++)
    palette[step + 1] = (float)((first * (steps - step) + second * step) / steps);
  bit_reader reader = {block, 16};
  for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
    texels->rgba[i][c] = palette[bits_take(&reader, 3)];
}

void block_decode(weft_format format, const uint8_t *block, block_texels *texels) {
  const weft_format_info *info = weft_format_describe(format);
  for (uint32_t i = 0; i < BLOCK_TEXELS; i++)
    memcpy(texels->rgba[i], (float[]){0, 0, 0, 1}, sizeof *texels->rgba);
  switch (format_without_curve(format)) {
  case WEFT_FORMAT_BC1:
    decode_colours(block, has_black(block), texels);
    cut_out_black(block, texels);
    break;
  case WEFT_FORMAT_BC1OPAQUE:
    decode_colours(block, has_black(block), texels);
    break;
  case WEFT_FORMAT_BC2:
    decode_plain_alpha(block, texels);
    decode_colours(block + 8, false, texels);
    break;
  case WEFT_FORMAT_BC3:
    decode_ramp(block, WEFT_NUMERIC_UNORM, 3, texels);
    decode_colours(block + 8, false, texels);
    break;
  case WEFT_FORMAT_BC6H:
  case WEFT_FORMAT_BC6HS:
    bc6h_decode(block, format == WEFT_FORMAT_BC6HS, texels);
    break;
  case WEFT_FORMAT_BC7:
    bc7_decode(block, texels);
    break;
  default: /* BC4 and BC5 */
    for (uint32_t c = 0; c < info->channels; c++)
      decode_ramp(block + (size_t)8 * c, info->numeric, c, texels);
  }
}

enum { STRIP_WIDTH = 512 };

/* Converts up to STRIP_WIDTH pixels of one row of blocks, from the pixel (x, y) on. */
static void convert_strip(const weft_plane *from, const weft_plane *to, uint32_t x, uint32_t y,
                          plane_converter *convert) {
  const weft_format_info *source = weft_format_describe(from->format),
                         *target = weft_format_describe(to->format);
  uint32_t width = MIN(STRIP_WIDTH, from->width - x);
  float rows[BLOCK_SIDE][STRIP_WIDTH][4];
  for (uint32_t at = 0; at < width; at += BLOCK_SIDE) {
    block_texels texels;
    block_decode(from->format, (uint8_t *)from->data + format_offset(source, from->width, x + at, y),
                 &texels);
    for (size_t row = 0; row < BLOCK_SIDE; row++)
      memcpy(rows[row][at], texels.rgba[BLOCK_SIDE * row], BLOCK_SIDE * sizeof *texels.rgba);
  }
  weft_space space = source->numeric == WEFT_NUMERIC_SRGB ? WEFT_SPACE_SRGB : from->space;
  for (uint32_t row = 0; row < MIN(BLOCK_SIDE, from->height - y); row++) {
    weft_plane decoded = plane_of(rows[row], WEFT_FORMAT_RGBA32F, width, 1);
    weft_plane part =
        plane_of((uint8_t *)to->data + format_offset(target, to->width, x, y + row), to->format, width, 1);
    decoded.space = space;
    part.space = to->space;
    convert(&decoded, &part);
  }
}

void blocks_convert(const weft_plane *from, const weft_plane *to, plane_converter *convert) {
  for (uint32_t layer = 0; layer < MAX(MIN(from->layers, to->layers), 1); layer++) {
    weft_plane source = plane_layer(from, layer), target = plane_layer(to, layer);
    for (uint32_t y = 0; y < from->height; y += BLOCK_SIDE)
      for (uint32_t x = 0; x < from->width; x += STRIP_WIDTH)
        convert_strip(&source, &target, x, y, convert);
  }
}
