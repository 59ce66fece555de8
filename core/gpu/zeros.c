#include "gpu/zeros.h"

#include "gpu/record.h"

/* It holds several rows of the widest image's blocks. */
enum { ZERO_BYTES = 1 << 20 };

bool zeros_prepare(weft_device *device) {
  gpu_resource *made, *none = NULL;
  if (device->zeros)
    return true;
  if (gpu_staging_create(device, STAGING_UPLOAD, ZERO_BYTES, &made, NULL) != WEFT_OK)
    return false;
  if (!atomic_compare_exchange_strong(&device->zeros, &none, made))
    gpu_resource_release(made);
  return true;
}

/* In strips of whole blocks, of which the last ends at the mip's edge. */
static void fill_slice(VkCommandBuffer buffer, region to, int32_t slice) {
  const weft_format_info *format = weft_format_describe(to.resource->shape.format);
  VkBufferImageCopy copy = texel_copy(to);
  uint32_t height = copy.imageExtent.height;
  uint32_t strip =
      (uint32_t)(ZERO_BYTES / format_row_bytes(format, copy.imageExtent.width)) * format->block_height;
  for (uint32_t y = 0; y < height; y += strip) {
    copy.imageOffset = (VkOffset3D){0, (int32_t)y, slice};
    copy.imageExtent.height = MIN(strip, height - y);
    copy.imageExtent.depth = 1;
    vkCmdCopyBufferToImage(buffer, to.resource->device->zeros->buffer, to.resource->image, to.layout, 1,
                           &copy);
  }
}

void zeros_record(VkCommandBuffer buffer, region to) {
  for (uint32_t level = 0; level < to.parts.mips; level++)
    for (uint32_t layer = 0; layer < to.parts.layers; layer++) {
      region part = to;
      part.parts.mip += level;
      part.parts.layer += layer;
      part.parts.layers = 1;
      for (uint32_t slice = 0; slice < mip_size(to.resource->shape.slices, part.parts.mip); slice++)
        fill_slice(buffer, part, (int32_t)slice);
    }
}
