/* Opening and closing a device, and telling how it fares. */
#include "gpu/native.h"

#include <stdlib.h>

static weft_status fail_lost(const weft_device *device, weft_error *error) {
  return fail(error, WEFT_DEVICE, NOWHERE,
              "the device %s is lost; a shader may have run too long, or the driver was reset",
              device->adapter.info.name);
}

weft_status gpu_result(weft_device *device, VkResult result, const char *doing, weft_error *error) {
  if (result >= VK_SUCCESS)
    return WEFT_OK;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS)
    return fail(error, WEFT_LIMIT, NOWHERE, "out of %s memory while %s; use smaller or fewer resources",
                result == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "device", doing);
  if (result != VK_ERROR_DEVICE_LOST || !device)
    return fail(error, WEFT_DEVICE, NOWHERE, "the driver failed while %s (VkResult %d)", doing, result);
  device->lost = true;
  return fail_lost(device, error);
}

static uint32_t describe_queues(weft_device *device, VkDeviceQueueCreateInfo *infos) {
  static const float priorities[CHANNEL_COUNT] = {1, 1, 1, 1};
  for (uint32_t i = 0; i < device->adapter.info.queues; i++) {
    queue_place place = device->adapter.queues[i];
    uint32_t at = 0;
    while (at < device->family_count && device->families[at] != place.family)
      at++;
    device->family_count = MAX(device->family_count, at + 1);
    device->families[at] = place.family;
    infos[at] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = place.family,
                                          .queueCount = place.index + 1,
                                          .pQueuePriorities = priorities};
  }
  return device->family_count;
}

/* Shaders get every Vulkan 1.0 feature that the device has. The rest is what Vulkan 1.3 guarantees. */
static weft_status create_handle(weft_device *device, weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  VkPhysicalDeviceVulkan13Features v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                          .robustImageAccess = true,
                                          .shaderDemoteToHelperInvocation = true,
                                          .shaderTerminateInvocation = true,
                                          .synchronization2 = true,
                                          .dynamicRendering = true,
                                          .maintenance4 = true};
  VkPhysicalDeviceVulkan12Features v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                          .pNext = &v13,
                                          .shaderFloat16 = adapter->features12.shaderFloat16,
                                          .shaderInt8 = adapter->features12.shaderInt8,
                                          .scalarBlockLayout = adapter->features12.scalarBlockLayout,
                                          .uniformBufferStandardLayout = true,
                                          .hostQueryReset = true,
                                          .timelineSemaphore = true};
  VkDeviceQueueCreateInfo queues[CHANNEL_COUNT];
  const char *extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = &v12,
                             .queueCreateInfoCount = describe_queues(device, queues),
                             .pQueueCreateInfos = queues,
                             .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = &extension,
                             .pEnabledFeatures = &adapter->features};
  return gpu_result(NULL, vkCreateDevice(adapter->handle, &info, NULL, &device->handle), "opening the device",
                    error);
}

static weft_status open_device(weft_device *device, const weft_device_desc *desc, weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  TRY(instance_create(desc->validate, &device->instance, error));
  TRY(adapter_find(device->instance->handle, desc, &device->adapter, NULL, error));
  if (adapter->info.missing)
    return fail(error, WEFT_DEVICE, NOWHERE,
                "the device %s lacks %s; update its driver, or pick another from `weft devices`",
                adapter->info.name, adapter->info.missing);
  TRY(create_handle(device, error));
  for (uint32_t i = 0; i < adapter->info.queues; i++) {
    gpu_queue *queue = &device->queues[i];
    queue->place = adapter->queues[i];
    vkGetDeviceQueue(device->handle, queue->place.family, queue->place.index, &queue->handle);
  }
  for (int format = 0; format < FORMAT_COUNT; format++) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(adapter->handle, native_format((weft_format)format), &properties);
    device->formats[format] = properties.optimalTilingFeatures;
  }
  device->push_descriptors =
      (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device->handle, "vkCmdPushDescriptorSetKHR");
  return WEFT_OK;
}

weft_status weft_device_create(const weft_device_desc *desc, weft_device **device, weft_error *error) {
  weft_device *made = calloc(1, sizeof *made);
  *device = NULL;
  if (!made)
    return fail_memory(error);
  made->references = 1;
  uv_mutex_init(&made->sampler_lock);
  for (int i = 0; i < CHANNEL_COUNT; i++)
    uv_mutex_init(&made->queues[i].lock);
  weft_status status = open_device(made, desc ? desc : &(weft_device_desc){0}, error);
  if (status == WEFT_OK)
    *device = made;
  else
    weft_device_destroy(made);
  return status;
}

weft_device *gpu_device_retain(weft_device *device) {
  device->references++;
  return device;
}

void weft_device_destroy(weft_device *device) {
  if (!device || --device->references)
    return;
  if (device->handle) {
    for (size_t filter = 0; filter < COUNT_OF(device->samplers); filter++)
      for (size_t wrap = 0; wrap < COUNT_OF(*device->samplers); wrap++)
        for (size_t compare = 0; compare < COUNT_OF(**device->samplers); compare++)
          vkDestroySampler(device->handle, device->samplers[filter][wrap][compare], NULL);
    vkDestroyDevice(device->handle, NULL);
  }
  instance_destroy(device->instance);
  uv_mutex_destroy(&device->sampler_lock);
  for (int i = 0; i < CHANNEL_COUNT; i++)
    uv_mutex_destroy(&device->queues[i].lock);
  free(device);
}

bool weft_device_lost(const weft_device *device) {
  return device->lost;
}

void gpu_device_abandon(weft_device *device) {
  device->lost = true;
}

weft_status gpu_device_check(weft_device *device, weft_error *error) {
  return device->lost ? fail_lost(device, error) : instance_take_complaint(device->instance, error);
}

const char *gpu_device_name(const weft_device *device) {
  return device->adapter.info.name;
}

bool gpu_device_validates(const weft_device *device) {
  return device->instance->messenger;
}
