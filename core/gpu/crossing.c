/* The memory of a crossing, which several devices copy to and from. */
#include "gpu/resource.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DOING "sharing memory between devices"
#define USAGE (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define OWN_MEMORY VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define HOST_MEMORY VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

/* Vulkan lets devices share their own memory only if they are one physical device under one driver. */
static bool can_share(weft_device *const *devices, uint32_t count) {
  VkPhysicalDeviceExternalBufferInfo asked = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, NULL, 0,
                                              USAGE, OWN_MEMORY};
  VkExternalBufferProperties answer = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  vkGetPhysicalDeviceExternalBufferProperties(devices[0]->adapter.handle, &asked, &answer);
  bool can = answer.externalMemoryProperties.externalMemoryFeatures ==
             (VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
  for (uint32_t i = 0; i < count; i++)
    can &= devices[i]->export_memory && !memcmp(devices[i]->adapter.identity, devices[0]->adapter.identity,
                                                sizeof devices[0]->adapter.identity);
  return can;
}

static weft_status create_buffer(weft_device *device, uint64_t bytes, VkExternalMemoryHandleTypeFlags kind,
                                 gpu_resource **buffer, weft_error *error) {
  if (!(*buffer = calloc(1, sizeof **buffer)))
    return fail_memory(error);
  **buffer =
      (gpu_resource){.references = 1, .device = device, .shape = {.kind = RESOURCE_BUFFER, .bytes = bytes}};
  VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                               kind};
  VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &external, .size = bytes, .usage = USAGE};
  return gpu_result(device, vkCreateBuffer(device->handle, &info, NULL, &(*buffer)->buffer), DOING, error);
}

static weft_status bind_shared(gpu_resource *buffer, const void *source, uint32_t types,
                               VkMemoryPropertyFlags preferred, weft_error *error) {
  weft_device *device = buffer->device;
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device->handle, buffer->buffer, &needs);
  if (!(types & needs.memoryTypeBits))
    return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                "%s cannot copy through memory that it shares with another device",
                device->adapter.info.name);
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, source, needs.size,
                               memory_pick_type(device, types & needs.memoryTypeBits, 0, preferred)};
  TRY(gpu_result(device, vkAllocateMemory(device->handle, &info, NULL, &buffer->memory.handle), DOING,
                 error));
  return resource_bind(buffer, buffer->memory.handle, 0, error);
}

static weft_status share_own(gpu_resource *buffer, const gpu_resource *first, weft_error *error) {
  VkExportMemoryAllocateInfo out = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, OWN_MEMORY};
  VkImportMemoryFdInfoKHR in = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, OWN_MEMORY, -1};
  VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, first->memory.handle,
                              OWN_MEMORY};
  if (buffer != first)
    TRY(gpu_result(first->device, first->device->export_memory(first->device->handle, &get, &in.fd), DOING,
                   error));
  weft_status status = bind_shared(buffer, buffer == first ? (void *)&out : &in, UINT32_MAX,
                                   VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, error);
  /* An import that succeeds takes the descriptor. */
  if (in.fd >= 0 && !buffer->memory.handle)
    close(in.fd);
  return status;
}

static weft_status share_pinned(gpu_resource *buffer, gpu_resource *first, weft_error *error) {
  weft_device *device = buffer->device;
  if (buffer == first && !pinned_allocate(&first->memory.pinned, first->shape.bytes))
    return fail_memory(error);
  void *data = first->memory.pinned.data;
  VkImportMemoryHostPointerInfoEXT in = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
                                         HOST_MEMORY, data};
  VkMemoryHostPointerPropertiesEXT types = {.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  TRY(gpu_result(device, device->host_memory_types(device->handle, HOST_MEMORY, data, &types), DOING, error));
  return bind_shared(buffer, &in, types.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, error);
}

weft_status gpu_crossing_create(weft_device *const *devices, uint32_t count, uint64_t bytes, bool direct,
                                gpu_resource **buffers, weft_error *error) {
  direct = direct && can_share(devices, count);
  for (uint32_t i = 0; i < count; i++) {
    if (!direct && !devices[i]->host_memory_types)
      return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                  "%s lacks " VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME
                  ", so it can share a run only by frames",
                  devices[i]->adapter.info.name);
    TRY(create_buffer(devices[i], round_up(bytes, PINNED_ALIGNMENT), direct ? OWN_MEMORY : HOST_MEMORY,
                      &buffers[i], error));
    TRY(direct ? share_own(buffers[i], *buffers, error) : share_pinned(buffers[i], *buffers, error));
  }
  return WEFT_OK;
}
