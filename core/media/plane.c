/* Reading and writing single pixels in host memory. */
#include "media/channel.h"

static uint8_t *pixel_at(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer) {
  size_t index = ((size_t)layer * plane->height + y) * plane->width + x;
  return (uint8_t *)plane->data + index * weft_format_describe(plane->format)->bytes;
}

void weft_plane_get(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer, double rgba[4]) {
  const uint8_t *pixel = pixel_at(plane, x, y, layer);
  for (uint32_t i = 0; i < 4; i++)
    rgba[i] = missing_value(i);
  for (uint32_t i = 0; i < weft_format_describe(plane->format)->channels; i++) {
    channel kind = channel_of(plane->format, i);
    rgba[i] = channel_decode(kind, load_code(pixel, kind));
  }
}

void weft_plane_set(const weft_plane *plane, uint32_t x, uint32_t y, uint32_t layer, const double rgba[4]) {
  uint8_t *pixel = pixel_at(plane, x, y, layer);
  for (uint32_t i = 0; i < weft_format_describe(plane->format)->channels; i++) {
    channel kind = channel_of(plane->format, i);
    store_code(pixel, kind, channel_encode(kind, rgba[i]));
  }
}
