#include "media/containers/texels.h"

#include <stdlib.h>

static const char LETTERS[] = "rgba";

texel_layout layout_empty(uint32_t bytes) {
  return (texel_layout){.bytes = bytes, .constants[3] = 1};
}

/* The codes of sRGB are moved as they are. */
static channel as_stored(channel kind) {
  kind.numeric = kind.numeric == WEFT_NUMERIC_SRGB ? WEFT_NUMERIC_UNORM : kind.numeric;
  return kind;
}

texel_layout layout_of_format(weft_format format) {
  const weft_format_info *info = weft_format_describe(format);
  texel_layout layout = layout_empty(info->bytes);
  for (uint32_t c = 0; c < info->channels; c++)
    layout.channels[c] = as_stored(channel_of(format, c));
  return layout;
}

texel_layout layout_of_fields(const char *fields, weft_format format) {
  texel_layout layout = layout_empty(0);
  channel field = as_stored(channel_of(format, 0));
  for (char *end; *fields; fields = end) {
    const char *letter = strchr(LETTERS, *fields);
    field.bits = (uint32_t)strtoul(fields + 1, &end, 10);
    if (letter)
      layout.channels[letter - LETTERS] = field;
    else if (*fields == 'l')
      layout.channels[0] = layout.channels[1] = layout.channels[2] = field;
    else if (*fields == 'e')
      layout.exponent = field;
    field.offset += field.bits;
  }
  layout.bytes = field.offset / 8;
  return layout;
}

texel_layout layout_swizzled(const texel_layout *layout, const char *swizzle) {
  texel_layout swizzled = *layout;
  for (uint32_t c = 0; c < 4; c++) {
    const char *letter = strchr(LETTERS, swizzle[c]);
    swizzled.channels[c] = letter ? layout->channels[letter - LETTERS] : (channel){0};
    swizzled.constants[c] = letter ? layout->constants[letter - LETTERS] : swizzle[c] - '0';
  }
  return swizzled;
}

static inline uint32_t load_field(const uint8_t *texel, channel field) {
  uint32_t skipped = field.offset % 8;
  uint64_t word = 0;
  for (uint32_t i = 0; 8 * i < skipped + field.bits; i++)
    word |= (uint64_t)texel[field.offset / 8 + i] << 8 * i;
  return (uint32_t)(word >> skipped & ((UINT64_C(1) << field.bits) - 1));
}

static double value_of(const texel_layout *layout, const uint8_t *texel, channel field) {
  enum { EXPONENT_BIAS = 15 };
  uint32_t code = load_field(texel, field);
  if (layout->exponent.bits)
    return ldexp(code, (int)load_field(texel, layout->exponent) - EXPONENT_BIAS - (int)field.bits);
  return channel_decode(field, code);
}

/* Some texels of a row, and where they go. */
typedef struct texel_span {
  const uint8_t *from;
  ptrdiff_t step;
  uint32_t count;
  uint8_t *to;
  weft_format format;
} texel_span;

static void unpack_channel(const texel_layout *layout, uint32_t c, texel_span span) {
  channel from = layout->channels[c], to = as_stored(channel_of(span.format, c));
  size_t to_step = weft_format_describe(span.format)->bytes;
  bool is_same = from.bits == to.bits && from.numeric == to.numeric;
  uint32_t code = channel_encode(to, layout->constants[c]);
  for (uint32_t i = 0; i < span.count; i++) {
    const uint8_t *texel = span.from + i * span.step;
    if (is_same)
      code = load_field(texel, from);
    else if (from.bits)
      code = channel_encode(to, value_of(layout, texel, from));
    store_code(span.to + i * to_step, to, code);
  }
}

/* Works in spans that stay in cache, and copies each out whole: the plane may be write-combined. */
void texels_unpack(const texel_layout *layout, const uint8_t *from, bool is_reversed, const weft_plane *row) {
  enum { LONGEST_SPAN = 512, WIDEST_TEXEL = 16 };
  uint8_t made[LONGEST_SPAN * WIDEST_TEXEL];
  const weft_format_info *format = weft_format_describe(row->format);
  ptrdiff_t bytes = layout->bytes;
  for (uint32_t x = 0; x < row->width; x += LONGEST_SPAN) {
    texel_span span = {.from = from + (is_reversed ? row->width - 1 - x : x) * bytes,
                       .step = is_reversed ? -bytes : bytes,
                       .count = MIN(LONGEST_SPAN, row->width - x),
                       .to = made,
                       .format = row->format};
    for (uint32_t c = 0; c < format->channels; c++)
      unpack_channel(layout, c, span);
    memcpy((uint8_t *)row->data + (size_t)x * format->bytes, made, (size_t)span.count * format->bytes);
  }
}
