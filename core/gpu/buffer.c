/* Buffers. */
#include "gpu/resource.h"

static weft_status check_buffer_use(const weft_device *device, const graph_resource *buffer,
                                    const graph_pass *pass, const graph_use *use, weft_error *error) {
  uint32_t most = device->adapter.properties.limits.maxStorageBufferRange;
  if (use->kind != USE_STORAGE || buffer->bytes <= most)
    return WEFT_OK;
  return fail(error, WEFT_LIMIT, pass->desc.origin,
              "pass \"%s\" binds \"%s\", of %.0f MiB, but this device's shaders reach %.0f MiB of a buffer",
              pass->desc.name, buffer->name, mebibytes(buffer->bytes), mebibytes(most));
}

/* Each kind of access, and the usage that allows it. */
static const struct {
  sync_mask access;
  VkBufferUsageFlags usage;
} USAGES[] = {
    {ACCESS_INDIRECT_READ, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT},
    {ACCESS_ATTRIBUTE_READ, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT},
    {ACCESS_UNIFORM_READ, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
    {ACCESS_SAMPLED_READ, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT},
    {ACCESS_STORAGE_READ | ACCESS_STORAGE_WRITE,
     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT},
    {ACCESS_TRANSFER_READ, VK_BUFFER_USAGE_TRANSFER_SRC_BIT},
    {ACCESS_TRANSFER_WRITE, VK_BUFFER_USAGE_TRANSFER_DST_BIT},
};

/* A kept buffer outlasts its graph, so whatever can be a storage block can be pointed at. */
static VkBufferUsageFlags usage_of(const weft_device *device, sync_mask access) {
  VkBufferUsageFlags usage = 0;
  for (size_t i = 0; i < COUNT_OF(USAGES); i++)
    if (access & USAGES[i].access)
      usage |= USAGES[i].usage;
  if (usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT && device_has(device, FEATURE_BUFFER_ADDRESS))
    usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  return usage;
}

static VkResult create_buffer(gpu_resource *resource, resource_purpose purpose, VkMemoryRequirements *needs) {
  const weft_device *device = resource->device;
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = resource->shape.bytes,
                             .usage = usage_of(device, purpose.access),
                             .sharingMode = purpose.sharing,
                             .queueFamilyIndexCount = device->family_count,
                             .pQueueFamilyIndices = device->families};
  VkResult result = vkCreateBuffer(device->handle, &info, NULL, &resource->buffer);
  if (result != VK_SUCCESS)
    return result;
  name_object(device, VK_OBJECT_TYPE_BUFFER, (uint64_t)resource->buffer, purpose.name);
  vkGetBufferMemoryRequirements(device->handle, resource->buffer, needs);
  return VK_SUCCESS;
}

static VkResult bind_buffer(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset) {
  return vkBindBufferMemory(resource->device->handle, resource->buffer, memory, offset);
}

uint64_t gpu_buffer_address(const gpu_resource *buffer) {
  VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                    .buffer = buffer->buffer};
  return vkGetBufferDeviceAddress(buffer->device->handle, &info);
}

static void destroy_buffer(gpu_resource *resource) {
  texel_views_destroy(resource);
  vkDestroyBuffer(resource->device->handle, resource->buffer, NULL);
}

static void clear_buffer(VkCommandBuffer buffer, region to) {
  vkCmdFillBuffer(buffer, to.resource->buffer, 0, VK_WHOLE_SIZE, (uint32_t)to.resource->shape.clear[0]);
}

const resource_operations BUFFER_OPERATIONS = {
    .check_use = check_buffer_use,
    .create = create_buffer,
    .bind = bind_buffer,
    .destroy = destroy_buffer,
    .clear = clear_buffer,
};
