/* The memory of a crossing, which several devices copy to and from. */
#include "gpu/shared.h"

#include <string.h>
#include <unistd.h>

#define HOST_MEMORY VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

/* Vulkan lets devices share their own memory only if they are one physical device under one driver. */
static bool can_share(weft_device *const *devices, uint32_t count) {
  bool can = true;
  for (uint32_t i = 0; i < count; i++)
    can &= gpu_can_export(devices[i]) && !memcmp(devices[i]->adapter.identity, devices[0]->adapter.identity,
                                                 sizeof devices[0]->adapter.identity);
  return can;
}

static weft_status import_own(gpu_resource *buffer, const gpu_resource *first, weft_error *error) {
  VkImportMemoryFdInfoKHR in = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, OWN_MEMORY, -1};
  TRY(gpu_export(first, &in.fd, error));
  weft_status status = shared_bind(buffer, &in, UINT32_MAX, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, error);
  /* An import that succeeds takes the descriptor. */
  if (!buffer->memory.handle)
    close(in.fd);
  return status;
}

static weft_status share_own(weft_device *const *devices, uint32_t count, uint64_t bytes,
                             gpu_resource **buffers, weft_error *error) {
  TRY(gpu_exportable_create(devices[0], bytes, &buffers[0], error));
  for (uint32_t i = 1; i < count; i++) {
    TRY(shared_create_unbound(devices[i], bytes, OWN_MEMORY, &buffers[i], error));
    TRY(import_own(buffers[i], buffers[0], error));
  }
  return WEFT_OK;
}

static weft_status import_pinned(gpu_resource *buffer, gpu_resource *first, weft_error *error) {
  weft_device *device = buffer->device;
  if (buffer == first && !pinned_allocate(&first->memory.pinned, first->shape.bytes))
    return fail_memory(error);
  void *data = first->memory.pinned.data;
  VkImportMemoryHostPointerInfoEXT in = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
                                         HOST_MEMORY, data};
  VkMemoryHostPointerPropertiesEXT types = {.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  TRY(gpu_result(device, device->host_memory_types(device->handle, HOST_MEMORY, data, &types), SHARING,
                 error));
  return shared_bind(buffer, &in, types.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, error);
}

static weft_status share_pinned(weft_device *const *devices, uint32_t count, uint64_t bytes,
                                gpu_resource **buffers, weft_error *error) {
  for (uint32_t i = 0; i < count; i++) {
    if (!devices[i]->host_memory_types)
      return fail(error, WEFT_UNSUPPORTED, NOWHERE,
                  "%s lacks " VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME
                  ", so it can share a run only by frames",
                  devices[i]->adapter.info.name);
    TRY(shared_create_unbound(devices[i], bytes, HOST_MEMORY, &buffers[i], error));
    TRY(import_pinned(buffers[i], buffers[0], error));
  }
  return WEFT_OK;
}

weft_status gpu_crossing_create(weft_device *const *devices, uint32_t count, uint64_t bytes, bool direct,
                                gpu_resource **buffers, weft_error *error) {
  bytes = round_up(bytes, PINNED_ALIGNMENT);
  return direct && can_share(devices, count) ? share_own(devices, count, bytes, buffers, error)
                                             : share_pinned(devices, count, bytes, buffers, error);
}
