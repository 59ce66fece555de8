/* Images. */
#include "gpu/resource.h"
#include "gpu/zeros.h"

#include <stdlib.h>

static weft_status check_image(const weft_device *device, const graph_resource *image, weft_error *error) {
  const char *format = weft_format_describe(image->format)->name;
  if (resource_is_compressed(image) && !features_have(&device->adapter.has, FEATURE_COMPRESSION_BC))
    return fail(error, WEFT_UNSUPPORTED, image->origin,
                "\"%s\" is %s, which needs the feature %s; the device %s lacks that, so give it uncompressed "
                "pixels, or pick another from `weft devices`",
                image->name, format, feature_name(FEATURE_COMPRESSION_BC), device->adapter.info.name);
  VkImageFormatProperties most;
  VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (vkGetPhysicalDeviceImageFormatProperties(
          device->adapter.handle, native_format(image->format),
          image->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, usage,
          image->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0, &most) != VK_SUCCESS)
    return fail(error, WEFT_UNSUPPORTED, image->origin, "this device has no %s%s images, as \"%s\" needs",
                image->volume ? "3D " : "", format, image->name);
  if (image->width > most.maxExtent.width || image->height > most.maxExtent.height ||
      image->slices > most.maxExtent.depth)
    return fail(error, WEFT_LIMIT, image->origin,
                "\"%s\" is %ux%u, but this device's %simages have at most %u pixels a side; make it smaller",
                image->name, image->width, image->height, image->volume ? "3D " : "", most.maxExtent.width);
  if (image->layers > most.maxArrayLayers)
    return fail(error, WEFT_LIMIT, image->origin, "\"%s\" has %u layers, but this device allows %u",
                image->name, image->layers, most.maxArrayLayers);
  if (!(most.sampleCounts & image->samples))
    return fail(error, WEFT_UNSUPPORTED, image->origin,
                "this device has no %s images of %u samples, as \"%s\" needs; try 4", format, image->samples,
                image->name);
  return WEFT_OK;
}

static weft_status check_image_use(const weft_device *device, const graph_resource *image,
                                   const graph_pass *pass, const graph_use *use, weft_error *error) {
  static const struct {
    VkFormatFeatureFlags read, write;
    const char *verb;
  } needs[USE_KIND_COUNT] = {
      [USE_SAMPLED] = {VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, 0, "sample"},
      [USE_STORAGE] = {VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "store to"},
      [USE_COLOR] = {VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                     "draw or blend into"},
      [USE_DEPTH] = {VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, 0, "test depth in"},
      [USE_COPY] = {0, 0, "copy"},
      [USE_SCALE] = {VK_FORMAT_FEATURE_BLIT_SRC_BIT, VK_FORMAT_FEATURE_BLIT_DST_BIT, "scale or convert"},
      [USE_RESOLVE] = {0, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, "resolve"},
      [USE_CLEAR] = {0, 0, "clear"}};
  VkFormatFeatureFlags needed =
      (use->reads ? needs[use->kind].read : 0) | (use->writes ? needs[use->kind].write : 0);
  if ((device->formats[image->format] & needed) == needed &&
      !(use_traits_of(use)->shader_writes && image->samples > 1))
    return WEFT_OK;
  return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
              "pass \"%s\" uses \"%s\", but this device cannot %s %s%s images; try another format",
              pass->desc.name, image->name, needs[use->kind].verb, image->samples > 1 ? "multisampled " : "",
              weft_format_describe(image->format)->name);
}

/* Each kind of access: what it asks of an image's format, and the usage that allows it. */
static const struct {
  sync_mask access;
  VkFormatFeatureFlags feature;
  VkImageUsageFlags usage;
} USAGES[] = {
    {ACCESS_SAMPLED_READ, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, VK_IMAGE_USAGE_SAMPLED_BIT},
    {ACCESS_STORAGE_READ | ACCESS_STORAGE_WRITE, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
     VK_IMAGE_USAGE_STORAGE_BIT},
    {ACCESS_COLOR_READ | ACCESS_COLOR_WRITE, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
     VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
    {ACCESS_DEPTH_READ | ACCESS_DEPTH_WRITE, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
     VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
    {ACCESS_TRANSFER_READ, VK_FORMAT_FEATURE_TRANSFER_SRC_BIT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
    {ACCESS_TRANSFER_WRITE, VK_FORMAT_FEATURE_TRANSFER_DST_BIT, VK_IMAGE_USAGE_TRANSFER_DST_BIT},
};

/* A kept image asks for every access, so those that its format lacks are left out. */
static VkImageUsageFlags usage_of(const weft_device *device, const graph_resource *shape, sync_mask access) {
  VkImageUsageFlags usage = 0;
  for (size_t i = 0; i < COUNT_OF(USAGES); i++)
    if (access & USAGES[i].access && device->formats[shape->format] & USAGES[i].feature)
      usage |= USAGES[i].usage;
  return shape->samples > 1 ? usage & ~(VkFlags)VK_IMAGE_USAGE_STORAGE_BIT : usage;
}

static VkResult create_image(gpu_resource *resource, resource_purpose purpose, VkMemoryRequirements *needs) {
  const weft_device *device = resource->device;
  const graph_resource *shape = &resource->shape;
  if (resource_is_compressed(shape) && !zeros_prepare(resource->device))
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                            .flags = shape->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                            .imageType = shape->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                            .format = native_format(shape->format),
                            .extent = {shape->width, shape->height, shape->slices},
                            .mipLevels = shape->mips,
                            .arrayLayers = shape->layers,
                            .samples = (VkSampleCountFlagBits)shape->samples,
                            .usage = usage_of(device, shape, purpose.access),
                            .sharingMode = purpose.sharing,
                            .queueFamilyIndexCount = device->family_count,
                            .pQueueFamilyIndices = device->families};
  VkResult result = vkCreateImage(device->handle, &info, NULL, &resource->image);
  if (result != VK_SUCCESS)
    return result;
  name_object(device, VK_OBJECT_TYPE_IMAGE, (uint64_t)resource->image, purpose.name);
  vkGetImageMemoryRequirements(device->handle, resource->image, needs);
  return VK_SUCCESS;
}

static VkResult bind_image(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset) {
  return vkBindImageMemory(resource->device->handle, resource->image, memory, offset);
}

static void destroy_views(VkDevice device, image_view *view) {
  if (!view)
    return;
  destroy_views(device, view->branches[0]);
  destroy_views(device, view->branches[1]);
  vkDestroyImageView(device, view->handle, NULL);
  free(view);
}

static void destroy_image(gpu_resource *resource) {
  VkDevice device = resource->device->handle;
  destroy_views(device, resource->views);
  vkDestroyImage(device, resource->image, NULL);
}

static void clear_image(VkCommandBuffer buffer, region to) {
  const gpu_resource *resource = to.resource;
  VkClearValue value = native_clear(&resource->shape);
  VkImageSubresourceRange range = native_range(&resource->shape, to.parts);
  if (resource_is_compressed(&resource->shape))
    zeros_record(buffer, to);
  else if (resource_is_depth(&resource->shape))
    vkCmdClearDepthStencilImage(buffer, resource->image, to.layout, &value.depthStencil, 1, &range);
  else
    vkCmdClearColorImage(buffer, resource->image, to.layout, &value.color, 1, &range);
}

const resource_operations IMAGE_OPERATIONS = {
    .check = check_image,
    .check_use = check_image_use,
    .create = create_image,
    .bind = bind_image,
    .destroy = destroy_image,
    .clear = clear_image,
};
