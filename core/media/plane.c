/* Reading and writing single pixels in host memory. */
#include "base/format.h"
#include "media/channel.h"
#include "media/containers/blocks.h"

static uint8_t *pixel_at(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer) {
  size_t index = ((size_t)layer * plane->height + y) * plane->width + x;
  return (uint8_t *)plane->data + index * weft_format_describe(plane->format)->bytes;
}

static void get_from_block(weft_plane layer, uint32_t x, uint32_t y, double rgba[4]) {
  const weft_format_info *format = weft_format_describe(layer.format);
  block_texels texels;
  block_decode(layer.format, (uint8_t *)layer.data + format_offset(format, layer.width, x, y), &texels);
  const float *texel = texels.rgba[y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE];
  for (uint32_t i = 0; i < 4; i++)
    rgba[i] = i < 3 && format->numeric == WEFT_NUMERIC_SRGB ? srgb_to_linear(texel[i]) : texel[i];
}

void weft_plane_get(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer, double rgba[4]) {
  if (format_is_compressed(plane->format)) {
    get_from_block(plane_layer(plane, layer), x, y, rgba);
    return;
  }
  const uint8_t *pixel = pixel_at(plane, x, y, layer);
  for (uint32_t i = 0; i < 4; i++)
    rgba[i] = missing_value(i);
  for (uint32_t i = 0; i < weft_format_describe(plane->format)->channels; i++) {
    channel kind = channel_of(plane->format, i);
    rgba[i] = channel_decode(kind, load_code(pixel, kind));
  }
}

void weft_plane_set(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer, const double rgba[4]) {
  if (format_is_compressed(plane->format))
    return;
  uint8_t *pixel = pixel_at(plane, x, y, layer);
  for (uint32_t i = 0; i < weft_format_describe(plane->format)->channels; i++) {
    channel kind = channel_of(plane->format, i);
    store_code(pixel, kind, channel_encode(kind, rgba[i]));
  }
}
