/* Copying, scaling and resolving regions of resources. */
#include "gpu/record.h"

static VkImageSubresourceLayers layers_of(region image, uint32_t level) {
  VkImageSubresourceRange range = native_range(&image.resource->shape, image.parts);
  return (VkImageSubresourceLayers){range.aspectMask, range.baseMipLevel + level, range.baseArrayLayer,
                                    range.layerCount};
}

/* An image's bytes leave out its stencil. */
static VkImageSubresourceLayers bytes_of(region image) {
  VkImageSubresourceLayers layers = layers_of(image, 0);
  layers.aspectMask &= ~(VkFlags)VK_IMAGE_ASPECT_STENCIL_BIT;
  return layers;
}

static VkExtent3D extent_of(region image, uint32_t level) {
  const graph_resource *shape = &image.resource->shape;
  uint32_t mip = image.parts.mip + level;
  return (VkExtent3D){mip_size(shape->width, mip), mip_size(shape->height, mip),
                      mip_size(shape->slices, mip)};
}

static VkOffset3D corner_of(region image) {
  VkExtent3D extent = extent_of(image, 0);
  return (VkOffset3D){(int32_t)extent.width, (int32_t)extent.height, (int32_t)extent.depth};
}

VkBufferImageCopy texel_copy(region image) {
  return (VkBufferImageCopy){.imageSubresource = bytes_of(image), .imageExtent = extent_of(image, 0)};
}

static void copy_bytes(VkCommandBuffer buffer, region from, region to) {
  VkBufferCopy copy = {.size = MIN(from.resource->shape.bytes, to.resource->shape.bytes)};
  vkCmdCopyBuffer(buffer, from.resource->buffer, to.resource->buffer, 1, &copy);
}

static void copy_bytes_to_texels(VkCommandBuffer buffer, region from, region to) {
  VkBufferImageCopy copy = texel_copy(to);
  vkCmdCopyBufferToImage(buffer, from.resource->buffer, to.resource->image, to.layout, 1, &copy);
}

void record_fill_mips(VkCommandBuffer buffer, const gpu_resource *from, uint64_t offset, region to) {
  const weft_format_info *format = weft_format_describe(to.resource->shape.format);
  for (uint32_t level = 0; level < to.parts.mips; level++) {
    region mip = to;
    mip.parts.mip += level;
    VkBufferImageCopy copy = texel_copy(mip);
    VkExtent3D extent = copy.imageExtent;
    copy.bufferOffset = offset;
    vkCmdCopyBufferToImage(buffer, from->buffer, to.resource->image, to.layout, 1, &copy);
    offset += format_bytes(format, extent.width, extent.height) * extent.depth * to.parts.layers;
  }
}

static void copy_texels_to_bytes(VkCommandBuffer buffer, region from, region to) {
  VkBufferImageCopy copy = texel_copy(from);
  vkCmdCopyImageToBuffer(buffer, from.resource->image, from.layout, to.resource->buffer, 1, &copy);
}

static void copy_texels(VkCommandBuffer buffer, region from, region to) {
  for (uint32_t level = 0; level < to.parts.mips; level++) {
    VkImageCopy copy = {.srcSubresource = layers_of(from, level),
                        .dstSubresource = layers_of(to, level),
                        .extent = extent_of(to, level)};
    vkCmdCopyImage(buffer, from.resource->image, from.layout, to.resource->image, to.layout, 1, &copy);
  }
}

/* By the forms of the source and the target. A form that allows no USE_COPY needs no entry. */
static void (*const COPIES[FORM_COUNT][FORM_COUNT])(VkCommandBuffer buffer, region from, region to) = {
    [FORM_LINEAR][FORM_LINEAR] = copy_bytes,
    [FORM_LINEAR][FORM_TEXELS] = copy_bytes_to_texels,
    [FORM_TEXELS][FORM_LINEAR] = copy_texels_to_bytes,
    [FORM_TEXELS][FORM_TEXELS] = copy_texels,
};

void record_copy(VkCommandBuffer buffer, region from, region to) {
  resource_form source = resource_traits_of(&from.resource->shape)->form;
  resource_form target = resource_traits_of(&to.resource->shape)->form;
  COPIES[source][target](buffer, from, to);
}

void record_scale(VkCommandBuffer buffer, region from, region to, weft_filter filter) {
  VkImageBlit blit = {layers_of(from, 0), {{0}, corner_of(from)}, layers_of(to, 0), {{0}, corner_of(to)}};
  bool depth = resource_is_depth(&from.resource->shape);
  vkCmdBlitImage(buffer, from.resource->image, from.layout, to.resource->image, to.layout, 1, &blit,
                 depth ? VK_FILTER_NEAREST : resource_filter(from.resource, filter));
}

void record_resolve(VkCommandBuffer buffer, region from, region to) {
  VkImageResolve resolve = {
      .srcSubresource = layers_of(from, 0), .dstSubresource = layers_of(to, 0), .extent = extent_of(to, 0)};
  vkCmdResolveImage(buffer, from.resource->image, from.layout, to.resource->image, to.layout, 1, &resolve);
}
