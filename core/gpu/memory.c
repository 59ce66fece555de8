/* Device memory. */
#include "gpu/native.h"

#include <stdio.h>
#include <string.h>

static _Thread_local uint64_t allocations_made;

uint32_t memory_pick_type(const weft_device *device, uint32_t types, VkMemoryPropertyFlags needed,
                          VkMemoryPropertyFlags preferred) {
  const VkPhysicalDeviceMemoryProperties *memory = &device->adapter.memory;
  uint32_t adequate = 0;
  for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
    VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
    if (!(types >> i & 1) || (flags & needed) != needed)
      continue;
    if ((flags & preferred) == preferred)
      return i;
    adequate |= 1u << i;
  }
  return (uint32_t)__builtin_ctz(adequate ? adequate : types);
}

/* What the host can see is touched at once, so that no frame pays for its page faults. A run may have
 * gigabytes of staging, where filling each page would take as long as getting it. */
static void touch(uint8_t *mapped, uint64_t bytes, VkMemoryPropertyFlags flags) {
  enum { SMALLEST_PAGE = 4096 };
  if (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) {
    memset(mapped, 0, bytes);
    return;
  }
  for (uint64_t at = 0; at < bytes; at += SMALLEST_PAGE)
    mapped[at] = 0;
}

weft_status memory_allocate(weft_device *device, uint32_t type, uint64_t bytes, gpu_memory *memory,
                            weft_error *error) {
  if (bytes > device->adapter.max_allocation)
    return fail(error, WEFT_LIMIT, NOWHERE,
                "%.0f MiB are needed at once, but this device allocates at most %.0f MiB; use a smaller size",
                mebibytes(bytes), mebibytes(device->adapter.max_allocation));
  char doing[64];
  snprintf(doing, sizeof doing, "allocating %.0f MiB", mebibytes(bytes));
  VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                         .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                               .pNext = device_has(device, FEATURE_BUFFER_ADDRESS) ? &addressed : NULL,
                               .allocationSize = bytes,
                               .memoryTypeIndex = type};
  TRY(gpu_result(device, vkAllocateMemory(device->handle, &info, NULL, &memory->handle), doing, error));
  allocations_made++;
  device->allocation_count++;
  device->allocated_bytes += memory->bytes = bytes;
  VkMemoryPropertyFlags flags = device->adapter.memory.memoryTypes[type].propertyFlags;
  if (!(flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
    return WEFT_OK;
  TRY(gpu_result(device, vkMapMemory(device->handle, memory->handle, 0, VK_WHOLE_SIZE, 0, &memory->mapped),
                 doing, error));
  touch(memory->mapped, bytes, flags);
  return WEFT_OK;
}

uint64_t gpu_allocations(void) {
  return allocations_made;
}

void memory_free(weft_device *device, const gpu_memory *memory) {
  vkFreeMemory(device->handle, memory->handle, NULL);
  pinned_free(&memory->pinned);
  device->allocated_bytes -= memory->bytes;
  device->allocation_count -= memory->bytes != 0;
}

uint64_t gpu_allocated_bytes(const weft_device *device) {
  return device->allocated_bytes;
}
