/* Where the mips of a whole texture lie in memory. */
#include "weft/container.h"

#include "base/format.h"

static weft_plane mip_shape(const weft_container *container, uint32_t mip) {
  weft_plane plane = {.width = mip_size(container->width, mip),
                      .height = mip_size(container->height, mip),
                      .layers = container->layers * mip_size(container->slices, mip),
                      .format = container->format,
                      .space = container->space};
  plane.bytes = weft_format_bytes(plane.format, plane.width, plane.height) * plane.layers;
  return plane;
}

static uint64_t bytes_before(const weft_container *container, uint32_t mip) {
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < mip; i++)
    bytes += mip_shape(container, i).bytes;
  return bytes;
}

uint64_t weft_container_bytes(const weft_container *container) {
  return bytes_before(container, container->mips);
}

weft_plane weft_container_mip(const weft_container *container, uint32_t mip) {
  weft_plane plane = mip_shape(container, mip);
  if (container->data)
    plane.data = (uint8_t *)container->data + bytes_before(container, mip);
  return plane;
}
