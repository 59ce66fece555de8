/* Recording the steps that have no shader and stay on the device. */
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

void record_clear(VkCommandBuffer buffer, region to) {
  const gpu_resource *resource = to.resource;
  if (resource->buffer) {
    vkCmdFillBuffer(buffer, resource->buffer, 0, VK_WHOLE_SIZE, (uint32_t)resource->shape.clear[0]);
    return;
  }
  VkClearValue value = native_clear(&resource->shape);
  VkImageSubresourceRange range = native_range(&resource->shape, to.parts);
  if (resource_is_depth(&resource->shape))
    vkCmdClearDepthStencilImage(buffer, resource->image, to.layout, &value.depthStencil, 1, &range);
  else
    vkCmdClearColorImage(buffer, resource->image, to.layout, &value.color, 1, &range);
}

void record_copy(VkCommandBuffer buffer, region from, region to) {
  const gpu_resource *source = from.resource, *target = to.resource;
  if (source->buffer && target->buffer) {
    VkBufferCopy copy = {.size = MIN(source->shape.bytes, target->shape.bytes)};
    vkCmdCopyBuffer(buffer, source->buffer, target->buffer, 1, &copy);
  } else if (source->buffer) {
    VkBufferImageCopy copy = texel_copy(to);
    vkCmdCopyBufferToImage(buffer, source->buffer, target->image, to.layout, 1, &copy);
  } else if (target->buffer) {
    VkBufferImageCopy copy = texel_copy(from);
    vkCmdCopyImageToBuffer(buffer, source->image, from.layout, target->buffer, 1, &copy);
  } else {
    for (uint32_t level = 0; level < to.parts.mips; level++) {
      VkImageCopy copy = {.srcSubresource = layers_of(from, level),
                          .dstSubresource = layers_of(to, level),
                          .extent = extent_of(to, level)};
      vkCmdCopyImage(buffer, source->image, from.layout, target->image, to.layout, 1, &copy);
    }
  }
}

void record_scale(VkCommandBuffer buffer, region from, region to, weft_filter filter) {
  VkImageBlit blit = {layers_of(from, 0), {{0}, corner_of(from)}, layers_of(to, 0), {{0}, corner_of(to)}};
  bool depth = resource_is_depth(&from.resource->shape);
  vkCmdBlitImage(buffer, from.resource->image, from.layout, to.resource->image, to.layout, 1, &blit,
                 depth ? VK_FILTER_NEAREST : resource_filter(from.resource, filter));
}

static void record_resolve(VkCommandBuffer buffer, region from, region to) {
  VkImageResolve resolve = {
      .srcSubresource = layers_of(from, 0), .dstSubresource = layers_of(to, 0), .extent = extent_of(to, 0)};
  vkCmdResolveImage(buffer, from.resource->image, from.layout, to.resource->image, to.layout, 1, &resolve);
}

static void record_mips(VkCommandBuffer buffer, region image, weft_filter filter) {
  for (uint32_t level = 1; level < image.parts.mips; level++) {
    if (level > 1)
      record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_BLIT_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                            VK_PIPELINE_STAGE_2_BLIT_BIT, VK_ACCESS_2_TRANSFER_READ_BIT);
    region from = image, to = image;
    from.parts.mip += level - 1;
    to.parts.mip += level;
    record_scale(buffer, from, to, filter);
  }
}

void record_transfer(const recorder *recorder, uint32_t index) {
  const plan_step *step = &recorder->frame->plan->steps.items[index];
  const graph_pass *pass = step->pass;
  VkCommandBuffer buffer = recorder->buffer;
  use_kind kind = pass->uses[0].kind;
  if (pass->type == PASS_MIPS) {
    record_mips(buffer, region_of(recorder, pass->to, NULL), pass->filter);
    return;
  }
  weft_view source = pass->type == PASS_CARRY ? pass->to : pass->from;
  source.previous |= pass->type == PASS_CARRY;
  region to = region_of(recorder, pass->to, planned_use(step, pass->to, kind, true));
  if (pass->type == PASS_CLEAR) {
    record_clear(buffer, to);
    return;
  }
  region from = region_of(recorder, source, planned_use(step, source, kind, false));
  if (pass->type == PASS_SCALE)
    record_scale(buffer, from, to, pass->filter);
  else if (pass->type == PASS_RESOLVE)
    record_resolve(buffer, from, to);
  else
    record_copy(buffer, from, to);
}
