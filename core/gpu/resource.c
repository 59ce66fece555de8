/* The life of a resource, whatever its kind. */
#include "gpu/resource.h"

#include "gpu/slabs.h"

#include <stdlib.h>
#include <string.h>

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

const resource_operations *const RESOURCE_OPERATIONS[RESOURCE_KIND_COUNT] = {
    [RESOURCE_IMAGE] = &IMAGE_OPERATIONS,
    [RESOURCE_BUFFER] = &BUFFER_OPERATIONS,
};

/* What several channels use is shared between their families, so that no queue hands it to another. */
weft_status resource_create_unbound(weft_device *device, const graph_resource *declared, sync_mask access,
                                    uint32_t channels, gpu_resource **resource, VkMemoryRequirements *needs,
                                    weft_error *error) {
  gpu_resource *made = *resource = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (gpu_resource){.references = 1, .device = device, .shape = *declared};
  made->shape.name = NULL;
  made->shape.origin.file = NULL;
  made->shape.data = NULL;
  bool shared = channels & (channels - 1) && device->family_count > 1;
  resource_purpose purpose = {declared->name, access,
                              shared ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE};
  return gpu_result(device, resource_operations_of(declared)->create(made, purpose, needs),
                    "creating a resource", error);
}

weft_status resource_bind(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset, weft_error *error) {
  VkResult result = resource_operations_of(&resource->shape)->bind(resource, memory, offset);
  return gpu_result(resource->device, result, "binding memory", error);
}

/* How a resource with memory of its own is used, and what that memory must and should be. */
typedef struct dedicated_use {
  sync_mask access;
  VkMemoryPropertyFlags needed, preferred;
} dedicated_use;

static weft_status create_dedicated(weft_device *device, const graph_resource *declared, dedicated_use how,
                                    gpu_resource **resource, weft_error *error) {
  VkMemoryRequirements needs;
  uint64_t offset;
  weft_status status =
      resource_create_unbound(device, declared, how.access, ALL_CHANNELS, resource, &needs, error);
  if (status == WEFT_OK)
    status = slabs_take(device, memory_pick_type(device, needs.memoryTypeBits, how.needed, how.preferred),
                        needs, resource_has_texels(declared), &(*resource)->memory, &offset, error);
  if (status == WEFT_OK)
    status = resource_bind(*resource, (*resource)->memory.handle, offset, error);
  if (status != WEFT_OK) {
    gpu_resource_release(*resource);
    *resource = NULL;
    error_locate(error, declared->origin);
  }
  return status;
}

weft_status gpu_resource_create(weft_device *device, const graph_resource *declared, gpu_resource **resource,
                                weft_error *error) {
  dedicated_use any = {.access = ~(sync_mask)0, .preferred = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  return create_dedicated(device, declared, any, resource, error);
}

weft_status gpu_staging_create(weft_device *device, staging_kind kind, uint64_t bytes, gpu_resource **staging,
                               weft_error *error) {
  static const dedicated_use kinds[] = {
      [STAGING_UPLOAD] = {ACCESS_TRANSFER_READ, HOST_MEMORY, 0},
      [STAGING_FILE] = {ACCESS_TRANSFER_READ, HOST_MEMORY, 0},
      [STAGING_DOWNLOAD] = {ACCESS_TRANSFER_WRITE, HOST_MEMORY, VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
      [STAGING_UNIFORMS] = {ACCESS_UNIFORM_READ | ACCESS_INDIRECT_READ, HOST_MEMORY,
                            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
      [STAGING_DECODE] = {ACCESS_TRANSFER_READ, HOST_MEMORY, VK_MEMORY_PROPERTY_HOST_CACHED_BIT}};
  graph_resource declared = {.kind = RESOURCE_BUFFER, .bytes = bytes};
  TRY(create_dedicated(device, &declared, kinds[kind], staging, error));
  if (kind == STAGING_UPLOAD || kind == STAGING_UNIFORMS)
    memset(gpu_staging_data(*staging), 0, bytes);
  return WEFT_OK;
}

void *gpu_staging_data(const gpu_resource *staging) {
  return staging->memory.mapped;
}

bool gpu_has_cached_staging(const weft_device *device) {
  uint32_t type = memory_pick_type(device, UINT32_MAX, HOST_MEMORY, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  return device->adapter.memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

gpu_resource *gpu_resource_retain(gpu_resource *resource) {
  if (resource)
    resource->references++;
  return resource;
}

void gpu_resource_release(gpu_resource *resource) {
  if (!resource || --resource->references)
    return;
  resource_operations_of(&resource->shape)->destroy(resource);
  slabs_give_back(resource->device, &resource->memory);
  free(resource);
}
