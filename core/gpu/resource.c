/* Images and buffers. */
#include "gpu/native.h"

#include <stdlib.h>
#include <sys/mman.h>

#define ANY_CHANNEL ((1u << CHANNEL_COUNT) - 1)
#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

/* Each kind of access: what it asks of an image's format, and the usage of an image and of a buffer. */
static const struct {
  uint32_t access;
  VkFormatFeatureFlags feature;
  VkImageUsageFlags image;
  VkBufferUsageFlags buffer;
} USAGES[] = {
    {ACCESS_INDIRECT_READ, 0, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT},
    {ACCESS_ATTRIBUTE_READ, 0, 0, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT},
    {ACCESS_UNIFORM_READ, 0, 0, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
    {ACCESS_SAMPLED_READ, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, VK_IMAGE_USAGE_SAMPLED_BIT, 0},
    {ACCESS_STORAGE_READ | ACCESS_STORAGE_WRITE, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT,
     VK_IMAGE_USAGE_STORAGE_BIT, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
    {ACCESS_COLOR_READ | ACCESS_COLOR_WRITE, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
     VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, 0},
    {ACCESS_DEPTH_READ | ACCESS_DEPTH_WRITE, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
     VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, 0},
    {ACCESS_TRANSFER_READ, VK_FORMAT_FEATURE_TRANSFER_SRC_BIT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
     VK_BUFFER_USAGE_TRANSFER_SRC_BIT},
    {ACCESS_TRANSFER_WRITE, VK_FORMAT_FEATURE_TRANSFER_DST_BIT, VK_IMAGE_USAGE_TRANSFER_DST_BIT,
     VK_BUFFER_USAGE_TRANSFER_DST_BIT},
};

static VkFlags usage_of(const weft_device *device, const graph_resource *shape, uint32_t access) {
  VkFlags usage = 0;
  for (size_t i = 0; i < COUNT_OF(USAGES); i++)
    if (access & USAGES[i].access && (shape->is_buffer || device->formats[shape->format] & USAGES[i].feature))
      usage |= shape->is_buffer ? USAGES[i].buffer : USAGES[i].image;
  return shape->samples > 1 ? usage & ~(VkFlags)VK_IMAGE_USAGE_STORAGE_BIT : usage;
}

static VkResult create_image(gpu_resource *resource, VkFlags usage, VkSharingMode sharing) {
  const graph_resource *shape = &resource->shape;
  VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                            .flags = shape->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                            .imageType = shape->volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                            .format = native_format(shape->format),
                            .extent = {shape->width, shape->height, shape->slices},
                            .mipLevels = shape->mips,
                            .arrayLayers = shape->layers,
                            .samples = (VkSampleCountFlagBits)shape->samples,
                            .usage = usage,
                            .sharingMode = sharing,
                            .queueFamilyIndexCount = resource->device->family_count,
                            .pQueueFamilyIndices = resource->device->families};
  return vkCreateImage(resource->device->handle, &info, NULL, &resource->image);
}

static VkResult create_buffer(gpu_resource *resource, VkFlags usage, VkSharingMode sharing) {
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = resource->shape.bytes,
                             .usage = usage,
                             .sharingMode = sharing,
                             .queueFamilyIndexCount = resource->device->family_count,
                             .pQueueFamilyIndices = resource->device->families};
  return vkCreateBuffer(resource->device->handle, &info, NULL, &resource->buffer);
}

/* What several channels use is shared between their families, so that no queue hands it to another. */
weft_status resource_create_unbound(weft_device *device, const graph_resource *declared, uint32_t access,
                                    uint32_t channels, gpu_resource **resource, VkMemoryRequirements *needs,
                                    weft_error *error) {
  gpu_resource *made = *resource = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (gpu_resource){.references = 1, .device = device, .shape = *declared};
  made->shape.name = made->shape.origin.file = made->shape.data = NULL;
  bool shared = channels & (channels - 1) && device->family_count > 1;
  VkResult result = (declared->is_buffer ? create_buffer : create_image)(
      made, usage_of(device, declared, access),
      shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE);
  TRY(gpu_result(device, result, "creating a resource", error));
  name_object(device, made->image ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER,
              made->image ? (uint64_t)made->image : (uint64_t)made->buffer, declared->name);
  if (made->image)
    vkGetImageMemoryRequirements(device->handle, made->image, needs);
  else
    vkGetBufferMemoryRequirements(device->handle, made->buffer, needs);
  return WEFT_OK;
}

weft_status resource_bind(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset, weft_error *error) {
  VkDevice handle = resource->device->handle;
  VkResult result = resource->image ? vkBindImageMemory(handle, resource->image, memory, offset)
                                    : vkBindBufferMemory(handle, resource->buffer, memory, offset);
  return gpu_result(resource->device, result, "binding memory", error);
}

typedef struct dedication {
  uint32_t access;
  VkMemoryPropertyFlags needed, preferred;
} dedication;

static weft_status create_dedicated(weft_device *device, const graph_resource *declared, dedication how,
                                    gpu_resource **resource, weft_error *error) {
  VkMemoryRequirements needs;
  weft_status status =
      resource_create_unbound(device, declared, how.access, ANY_CHANNEL, resource, &needs, error);
  if (status == WEFT_OK)
    status =
        memory_allocate(device, memory_pick_type(device, needs.memoryTypeBits, how.needed, how.preferred),
                        needs.size, &(*resource)->memory, error);
  if (status == WEFT_OK)
    status = resource_bind(*resource, (*resource)->memory.handle, 0, error);
  if (status != WEFT_OK) {
    gpu_resource_release(*resource);
    *resource = NULL;
    error_locate(error, declared->origin);
  }
  return status;
}

weft_status gpu_resource_create(weft_device *device, const graph_resource *declared, gpu_resource **resource,
                                weft_error *error) {
  return create_dedicated(device, declared,
                          (dedication){ACCESS_ALL - 1, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}, resource,
                          error);
}

weft_status gpu_staging_create(weft_device *device, staging_kind kind, uint64_t bytes, gpu_resource **staging,
                               weft_error *error) {
  static const dedication kinds[] = {
      [STAGING_UPLOAD] = {ACCESS_TRANSFER_READ, HOST_MEMORY, 0},
      [STAGING_DOWNLOAD] = {ACCESS_TRANSFER_WRITE, HOST_MEMORY, VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
      [STAGING_UNIFORMS] = {ACCESS_UNIFORM_READ, HOST_MEMORY, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}};
  return create_dedicated(device,
                          &(graph_resource){.kind = RESOURCE_BUFFER, .is_buffer = true, .bytes = bytes},
                          kinds[kind], staging, error);
}

void *gpu_staging_data(const gpu_resource *staging) {
  return staging->memory.mapped;
}

gpu_resource *gpu_resource_retain(gpu_resource *resource) {
  if (resource)
    resource->references++;
  return resource;
}

void gpu_resource_release(gpu_resource *resource) {
  if (!resource || --resource->references)
    return;
  VkDevice handle = resource->device->handle;
  for (image_view *view = resource->views, *next; view; view = next) {
    next = view->next;
    vkDestroyImageView(handle, view->handle, NULL);
    free(view);
  }
  vkDestroyImage(handle, resource->image, NULL);
  vkDestroyBuffer(handle, resource->buffer, NULL);
  memory_free(resource->device, &resource->memory);
  if (resource->pinned)
    munmap(resource->pinned, resource->shape.bytes);
  free(resource);
}
