#include "media/containers/dds_masks.h"

static bool is_grey(const dds_pixel_format *given) {
  /* Some tools call it RGB with only red; but so are single channels of more bits written. */
  return given->flags & DDS_LUMINANCE ||
         (given->flags & DDS_RGB && given->masks[0] == UINT8_MAX && !given->masks[1] && !given->masks[2]);
}

/* With only the masks that count. */
static dds_pixel_format mended(dds_pixel_format format) {
  uint32_t *masks = format.masks, all = UINT32_MAX >> (32 - format.bits);
  if (!(format.flags & (DDS_HAS_ALPHA | DDS_ALPHA_ONLY | DDS_BUMP)))
    masks[3] = 0;
  if (!(format.flags & (DDS_RGB | DDS_LUMINANCE | DDS_BUMP | DDS_BUMP_AND_LUMINANCE)))
    masks[0] = masks[1] = masks[2] = 0;
  if (format.flags & DDS_LUMINANCE) {
    /* Pillow writes masks for 32 bits here, whatever a texel has. */
    masks[3] = masks[3] & ~all ? all & ~(uint32_t)UINT8_MAX : masks[3];
    masks[0] = masks[0] && !(masks[0] & ~all) ? masks[0] : all & ~masks[3];
  }
  if (is_grey(&format))
    masks[1] = masks[2] = masks[0];
  /* D3DX exchanged these two masks, and the tools that came after it have followed. */
  if (format.flags & DDS_RGB && masks[1] == 0xffc00 && (masks[0] | masks[2]) == 0x3ff003ff) {
    masks[2] = masks[0];
    masks[0] = masks[2] ^ 0x3ff003ff;
  }
  return format;
}

static weft_numeric numeric_of(const dds_pixel_format *format, uint32_t c, uint32_t bits) {
  bool is_signed = format->flags & DDS_BUMP_AND_LUMINANCE ? c < 2 : format->flags & DDS_BUMP && bits > 2;
  return is_signed ? WEFT_NUMERIC_SNORM : WEFT_NUMERIC_UNORM;
}

/* False if a mask has a gap, or lies outside the texel. */
static bool lay_out(const dds_pixel_format *format, texel_layout *layout) {
  *layout = layout_empty(format->bits / 8);
  for (uint32_t c = 0; c < 4; c++) {
    uint32_t mask = format->masks[c];
    if (!mask)
      continue;
    uint32_t offset = (uint32_t)__builtin_ctz(mask), bits = (uint32_t)__builtin_popcount(mask);
    if (mask >> offset != UINT32_MAX >> (32 - bits) || offset + bits > format->bits)
      return false;
    layout->channels[c] = (channel){numeric_of(format, c, bits), offset, bits};
  }
  return true;
}

static bool is_layout_of(const texel_layout *layout, weft_format format) {
  texel_layout own = layout_of_format(format);
  return own.bytes == layout->bytes && !memcmp(own.channels, layout->channels, sizeof own.channels);
}

/* Of the formats that have every channel, the least that loses nothing. */
static weft_format format_to_hold(const texel_layout *layout) {
  uint32_t bits = 0;
  bool has_sign = false;
  for (uint32_t c = 0; c < 4; c++) {
    bits = MAX(bits, layout->channels[c].bits);
    has_sign |= layout->channels[c].numeric == WEFT_NUMERIC_SNORM;
  }
  if (bits > 16 || (has_sign && bits > 15))
    return WEFT_FORMAT_RGBA32F;
  if (has_sign)
    return WEFT_FORMAT_RGBA16SNORM;
  if (bits == 10 && layout->channels[0].bits == 10 && layout->channels[1].bits == 10 &&
      layout->channels[2].bits == 10)
    return WEFT_FORMAT_RGB10A2;
  return bits > 8 ? WEFT_FORMAT_RGBA16 : WEFT_FORMAT_RGBA8;
}

static void choose_format(container_header *header) {
  static const weft_format PLAIN[] = {WEFT_FORMAT_RGBA8,     WEFT_FORMAT_RG8,       WEFT_FORMAT_R16,
                                      WEFT_FORMAT_RG16,      WEFT_FORMAT_RGB10A2,   WEFT_FORMAT_RG8SNORM,
                                      WEFT_FORMAT_RG16SNORM, WEFT_FORMAT_RGBA8SNORM};
  for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
    if (is_layout_of(&header->layout, PLAIN[i])) {
      header->shape.format = PLAIN[i];
      return;
    }
  header->is_packed = true;
  header->shape.format = format_to_hold(&header->layout);
}

weft_status dds_take_masks(container_header *header, const dds_pixel_format *given) {
  if (given->flags & (DDS_PALETTE | DDS_YUV))
    return header_refuse(header, given->flags & DDS_YUV ? "YUV" : "the indexes of a palette");
  if (!given->bits || given->bits % 8 || given->bits > 32)
    return decoding_damaged(header->job, "its texels have neither 8, 16, 24 nor 32 bits");
  dds_pixel_format format = mended(*given);
  if (!(format.masks[0] | format.masks[1] | format.masks[2] | format.masks[3]))
    return decoding_damaged(header->job, "it has no channels");
  if (!lay_out(&format, &header->layout))
    return decoding_damaged(header->job, "the masks of its channels do not fit its texels");
  header->has_alpha = format.masks[3];
  choose_format(header);
  return WEFT_OK;
}
