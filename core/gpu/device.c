/* Opening and closing a device, and telling how it fares. */
#include "gpu/native.h"

#include <stdlib.h>

typedef struct queue_request {
  VkDeviceQueueCreateInfo families[CHANNEL_COUNT];
  VkDeviceQueueGlobalPriorityCreateInfoEXT priorities[CHANNEL_COUNT];
  bool ranked; /* some family asks for a priority */
} queue_request;

static const VkQueueGlobalPriorityEXT QUEUE_PRIORITIES[] = {
    [WEFT_LEVEL_NORMAL] = VK_QUEUE_GLOBAL_PRIORITY_MEDIUM_EXT,
    [WEFT_LEVEL_REALTIME] = VK_QUEUE_GLOBAL_PRIORITY_REALTIME_EXT,
    [WEFT_LEVEL_HIGH] = VK_QUEUE_GLOBAL_PRIORITY_HIGH_EXT,
    [WEFT_LEVEL_LOW] = VK_QUEUE_GLOBAL_PRIORITY_LOW_EXT,
    [WEFT_LEVEL_BACKGROUND] = VK_QUEUE_GLOBAL_PRIORITY_LOW_EXT};

static uint32_t family_of(const weft_device *device, int channel) {
  return device->adapter.queues[device->adapter.queue_of[channel]].family;
}

/* A priority belongs to a whole family, which takes the highest that its channels ask for, up to `most`. */
static weft_level family_level(const weft_device *device, const weft_device_desc *desc, uint32_t family,
                               VkQueueGlobalPriorityEXT most) {
  weft_level level = WEFT_LEVEL_NORMAL;
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    weft_level asked = desc->queue_levels[c];
    if (family_of(device, c) == family && asked && QUEUE_PRIORITIES[asked] <= most &&
        (!level || QUEUE_PRIORITIES[asked] > QUEUE_PRIORITIES[level]))
      level = asked;
  }
  return level;
}

static void describe_queues(weft_device *device, const weft_device_desc *desc, VkQueueGlobalPriorityEXT most,
                            queue_request *request) {
  static const float equal[CHANNEL_COUNT] = {1, 1, 1, 1};
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    queue_place place = device->adapter.queues[device->adapter.queue_of[c]];
    uint32_t at = 0;
    while (at < device->family_count && device->families[at] != place.family)
      at++;
    device->family_count = MAX(device->family_count, at + 1);
    device->families[at] = place.family;
    weft_level level = device->queue_levels[c] = family_level(device, desc, place.family, most);
    request->ranked |= level != WEFT_LEVEL_NORMAL;
    request->priorities[at] = (VkDeviceQueueGlobalPriorityCreateInfoEXT){
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT, NULL, QUEUE_PRIORITIES[level]};
    request->families[at] =
        (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                  .pNext = level ? &request->priorities[at] : NULL,
                                  .queueFamilyIndex = place.family,
                                  .queueCount = MAX(request->families[at].queueCount, place.index + 1),
                                  .pQueuePriorities = equal};
  }
}

static bool has_feedback(const gpu_adapter *adapter) {
  VkPhysicalDevicePresentWaitFeaturesKHR wait = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR};
  VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                        .pNext = &wait};
  if (adapter_has_extension(adapter, VK_KHR_PRESENT_WAIT_EXTENSION_NAME))
    vkGetPhysicalDeviceFeatures2(adapter->handle, &features);
  return wait.presentWait;
}

static bool has_monotonic_clock(const weft_device *device) {
  VkTimeDomainEXT domains[16];
  uint32_t count = COUNT_OF(domains);
  PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list =
      (PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)vkGetInstanceProcAddr(
          device->instance->handle, "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT");
  bool found = false;
  if (adapter_has_extension(&device->adapter, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) &&
      list(device->adapter.handle, &count, domains) >= 0)
    for (uint32_t i = 0; i < count; i++)
      found |= domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
  return found;
}

static VkResult create_handle(weft_device *device, const weft_device_desc *desc,
                              VkQueueGlobalPriorityEXT most) {
  const gpu_adapter *adapter = &device->adapter;
  bool feedback = desc->presents && has_feedback(adapter);
  VkPhysicalDevicePresentIdFeaturesKHR id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR, NULL,
                                             true};
  VkPhysicalDevicePresentWaitFeaturesKHR wait = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR,
                                                 &id, true};
  feature_request features;
  features_request(adapter, feedback ? &wait : NULL, &features);
  queue_request queues = {0};
  describe_queues(device, desc, most, &queues);
  bool mastered = desc->presents && adapter_has_extension(adapter, VK_EXT_HDR_METADATA_EXTENSION_NAME);
  bool calibrated = has_monotonic_clock(device);
  bool exports = adapter_has_extension(adapter, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  bool pins = adapter_has_extension(adapter, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  const struct {
    const char *name;
    bool wanted;
  } known[] = {{VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, true},
               {VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME, queues.ranked},
               {VK_KHR_SWAPCHAIN_EXTENSION_NAME, desc->presents},
               {VK_KHR_PRESENT_ID_EXTENSION_NAME, feedback},
               {VK_KHR_PRESENT_WAIT_EXTENSION_NAME, feedback},
               {VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, calibrated},
               {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, exports},
               {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, pins},
               {VK_EXT_HDR_METADATA_EXTENSION_NAME, mastered}};
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (known[i].wanted)
      features.extensions[features.extension_count++] = known[i].name;
  VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = features.chain,
                             .queueCreateInfoCount = device->family_count,
                             .pQueueCreateInfos = queues.families,
                             .enabledExtensionCount = features.extension_count,
                             .ppEnabledExtensionNames = features.extensions,
                             .pEnabledFeatures = &features.groups.v10};
  VkResult result = vkCreateDevice(adapter->handle, &info, NULL, &device->handle);
  device->presents = desc->presents;
  if (result)
    return result;
#define FIND(wanted, name) ((wanted) ? (PFN_##name)vkGetDeviceProcAddr(device->handle, #name) : NULL)
  device->set_mastering = FIND(mastered, vkSetHdrMetadataEXT);
  device->read_clocks = FIND(calibrated, vkGetCalibratedTimestampsEXT);
  device->wait_for_present = FIND(feedback, vkWaitForPresentKHR);
  device->export_memory = FIND(exports, vkGetMemoryFdKHR);
  device->host_memory_types = FIND(pins, vkGetMemoryHostPointerPropertiesEXT);
  bool meshes = device_has(device, FEATURE_MESH_SHADER);
  device->draw_groups = FIND(meshes, vkCmdDrawMeshTasksEXT);
  device->draw_groups_indirect = FIND(meshes, vkCmdDrawMeshTasksIndirectEXT);
  device->draw_groups_counted = FIND(meshes, vkCmdDrawMeshTasksIndirectCountEXT);
  bool tells = device_has(device, FEATURE_STATISTICS);
  device->list_executables = FIND(tells, vkGetPipelineExecutablePropertiesKHR);
  device->list_statistics = FIND(tells, vkGetPipelineExecutableStatisticsKHR);
  device->push_descriptors = FIND(true, vkCmdPushDescriptorSetKHR);
  return result;
}

/* If the queues' priorities are refused it goes without the raised ones, and then without any. */
static weft_status create_with_priorities(weft_device *device, const weft_device_desc *desc,
                                          weft_error *error) {
  static const VkQueueGlobalPriorityEXT limits[] = {VK_QUEUE_GLOBAL_PRIORITY_REALTIME_EXT,
                                                    VK_QUEUE_GLOBAL_PRIORITY_MEDIUM_EXT, 0};
  VkResult result = VK_ERROR_NOT_PERMITTED_EXT;
  size_t i = adapter_has_extension(&device->adapter, VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME)
                 ? 0
                 : COUNT_OF(limits) - 1;
  for (; i < COUNT_OF(limits) && result != VK_SUCCESS; i++)
    result = create_handle(device, desc, limits[i]);
  return gpu_result(NULL, result, "opening the device", error);
}

static weft_status open_device(weft_device *device, const weft_device_desc *desc, weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  TRY(instance_create(desc, &device->instance, error));
  TRY(adapter_find(device->instance, desc, &device->adapter, NULL, error));
  if (adapter->info.missing)
    return fail(error, WEFT_DEVICE, NOWHERE,
                "the device %s lacks %s; update its driver, or pick another from `weft devices`",
                adapter->info.name, adapter->info.missing);
  TRY(create_with_priorities(device, desc, error));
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
  return WEFT_OK;
}

weft_status weft_device_create(const weft_device_desc *desc, weft_device **device, weft_error *error) {
  weft_device *made = calloc(1, sizeof *made);
  *device = NULL;
  if (!made)
    return fail_memory(error);
  made->references = 1;
  disk_cache_init(&made->disk);
  uv_mutex_init(&made->slab_lock);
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
    gpu_resource_release(device->zeros);
    samplers_destroy(device);
    for (size_t i = 0; i < COUNT_OF(device->spare_pools); i++)
      vkDestroyCommandPool(device->handle, device->spare_pools[i], NULL);
    vkDestroyDevice(device->handle, NULL);
  }
  instance_destroy(device->instance);
  for (int i = 0; i < CHANNEL_COUNT; i++)
    uv_mutex_destroy(&device->queues[i].lock);
  uv_mutex_destroy(&device->slab_lock);
  free(device);
}

weft_level weft_device_queue_level(const weft_device *device, weft_channel channel) {
  return channel && channel <= WEFT_CHANNEL_DOWNLOAD ? device->queue_levels[channel - 1] : WEFT_LEVEL_NORMAL;
}

bool weft_device_lost(const weft_device *device) {
  return device->lost;
}

void gpu_device_abandon(weft_device *device) {
  device->lost = true;
}

weft_status gpu_device_check(weft_device *device, weft_error *error) {
  return device->lost ? gpu_fail_lost(device, error) : instance_take_complaint(device->instance, error);
}

const char *gpu_device_name(const weft_device *device) {
  return device->adapter.info.name;
}

bool gpu_device_validates(const weft_device *device) {
  return device->instance->messenger;
}
