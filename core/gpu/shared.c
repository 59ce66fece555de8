/* Buffers whose memory others use too: another device, or the library of a hardware codec. */
#include "gpu/shared.h"

#include <stdlib.h>
#include <string.h>

weft_status shared_create_unbound(weft_device *device, uint64_t bytes, VkExternalMemoryHandleTypeFlags kind,
                                  gpu_resource **buffer, weft_error *error) {
  if (!(*buffer = calloc(1, sizeof **buffer)))
    return fail_memory(error);
  **buffer =
      (gpu_resource){.references = 1, .device = device, .shape = {.kind = RESOURCE_BUFFER, .bytes = bytes}};
  VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                               kind};
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .pNext = &external,
                             .size = bytes,
                             .usage = SHARED_USAGE};
  return gpu_result(device, vkCreateBuffer(device->handle, &info, NULL, &(*buffer)->buffer), SHARING, error);
}

weft_status shared_bind(gpu_resource *buffer, const void *source, uint32_t types,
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
  TRY(gpu_result(device, vkAllocateMemory(device->handle, &info, NULL, &buffer->memory.handle), SHARING,
                 error));
  buffer->memory.shared = (gpu_allocation){.bytes = info.allocationSize, .type = info.memoryTypeIndex};
  return resource_bind(buffer, buffer->memory.handle, 0, error);
}

bool gpu_can_export(const weft_device *device) {
  VkPhysicalDeviceExternalBufferInfo asked = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, NULL, 0,
                                              SHARED_USAGE, OWN_MEMORY};
  VkExternalBufferProperties answer = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  vkGetPhysicalDeviceExternalBufferProperties(device->adapter.handle, &asked, &answer);
  return device->export_memory &&
         answer.externalMemoryProperties.externalMemoryFeatures ==
             (VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT);
}

weft_status gpu_exportable_create(weft_device *device, uint64_t bytes, gpu_resource **buffer,
                                  weft_error *error) {
  VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, OWN_MEMORY};
  TRY(shared_create_unbound(device, bytes, OWN_MEMORY, buffer, error));
  TRY(shared_bind(*buffer, &exported, UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, error));
  gpu_memory *memory = &(*buffer)->memory;
  memory->bytes = memory->shared.bytes;
  device->allocated_bytes += memory->bytes;
  device->allocation_count++;
  return WEFT_OK;
}

gpu_allocation gpu_exportable_allocation(const gpu_resource *buffer) {
  return buffer->memory.shared;
}

weft_status gpu_export(const gpu_resource *buffer, int *descriptor, weft_error *error) {
  weft_device *device = buffer->device;
  VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, buffer->memory.handle,
                              OWN_MEMORY};
  return gpu_result(device, device->export_memory(device->handle, &get, descriptor), SHARING, error);
}

static uint32_t render_node_of(const gpu_adapter *adapter) {
  VkPhysicalDeviceDrmPropertiesEXT nodes = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &nodes};
  if (adapter_has_extension(adapter, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME))
    vkGetPhysicalDeviceProperties2(adapter->handle, &properties);
  return nodes.hasRender ? (uint32_t)nodes.renderMinor : 0;
}

gpu_identity gpu_identify(const weft_device *device) {
  const gpu_adapter *adapter = &device->adapter;
  gpu_identity identity = {.index = adapter->index,
                           .render_node = render_node_of(adapter),
                           .decodes_video = adapter_has_extension(adapter, "VK_KHR_video_decode_queue")};
  memcpy(identity.device_id, adapter->identity[0], GPU_ID_BYTES);
  memcpy(identity.driver_id, adapter->identity[1], GPU_ID_BYTES);
  return identity;
}
