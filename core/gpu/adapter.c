/* The devices present: what each can do, which is best, and which queues its channels get. */
#include "gpu/native.h"

#include <stdio.h>
#include <string.h>

enum { MOST_ADAPTERS = 64, MOST_FAMILIES = 32 };

/* Video and optical-flow families advertise transfers too, but do them slowly. */
#define ORDINARY_QUEUE                                                                                       \
  (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT |      \
   VK_QUEUE_PROTECTED_BIT)
#define SHADING (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)

/* Best first. */
static const struct {
  VkPhysicalDeviceType type;
  const char *name;
} TYPES[] = {{VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"},
             {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
             {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
             {VK_PHYSICAL_DEVICE_TYPE_CPU, "cpu"},
             {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"}};

typedef struct families {
  VkQueueFamilyProperties of[MOST_FAMILIES];
  uint32_t taken[MOST_FAMILIES];
  uint32_t count;
} families;

static size_t type_rank(const gpu_adapter *adapter) {
  size_t rank = 0;
  while (rank + 1 < COUNT_OF(TYPES) && TYPES[rank].type != adapter->properties.deviceType)
    rank++;
  return rank;
}

/* Gives a channel a free queue that shades exactly as `shading` says, if there is one. */
static bool take_queue(gpu_adapter *adapter, families *families, int channel, VkQueueFlags shading) {
  for (uint32_t i = 0; i < families->count; i++) {
    const VkQueueFamilyProperties *family = &families->of[i];
    bool fits = shading ? true
                        : family->queueFlags & VK_QUEUE_TRANSFER_BIT && family->timestampValidBits &&
                              !(family->queueFlags & ~ORDINARY_QUEUE);
    if (!fits || (family->queueFlags & SHADING) != shading || families->taken[i] == family->queueCount)
      continue;
    adapter->queue_of[channel] = adapter->info.queues;
    adapter->queues[adapter->info.queues++] =
        (queue_place){i, families->taken[i]++, family->timestampValidBits};
    return true;
  }
  return false;
}

/* A channel takes the plainest queue that can serve it. With none left it shares the last one taken. */
static bool assign_queues(gpu_adapter *adapter) {
  families families = {.count = MOST_FAMILIES};
  vkGetPhysicalDeviceQueueFamilyProperties(adapter->handle, &families.count, families.of);
  if (!take_queue(adapter, &families, CHANNEL_RENDER, SHADING))
    return false;
  for (int channel = CHANNEL_COMPUTE; channel < CHANNEL_COUNT; channel++)
    if (!(channel != CHANNEL_COMPUTE && take_queue(adapter, &families, channel, 0)) &&
        !take_queue(adapter, &families, channel, VK_QUEUE_COMPUTE_BIT) &&
        !take_queue(adapter, &families, channel, SHADING))
      adapter->queue_of[channel] = adapter->info.queues - 1;
  return true;
}

/* Fills one struct of properties, whose first member is its type. */
static void read_properties(const gpu_adapter *adapter, VkStructureType type, void *properties) {
  memcpy(properties, &type, sizeof type);
  VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                     .pNext = properties};
  vkGetPhysicalDeviceProperties2(adapter->handle, &all);
}

#define READ(adapter, member, type)                                                                          \
  read_properties(adapter, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, &(adapter)->member)

/* Only for the adapter that is wanted, and not for each that it is compared with. */
static void inspect_features(gpu_adapter *adapter, const gpu_instance *instance) {
  features_inspect(adapter, instance->layer_version);
  if (features_have(&adapter->has, FEATURE_EXT_MESH))
    READ(adapter, mesh, MESH_SHADER_PROPERTIES_EXT);
  if (features_have(&adapter->has, FEATURE_EXT_SM_BUILTINS))
    READ(adapter, multiprocessors, SHADER_SM_BUILTINS_PROPERTIES_NV);
}

static void inspect_modern(gpu_adapter *adapter) {
  const VkPhysicalDeviceVulkan11Properties *v11 = &adapter->properties11;
  const VkPhysicalDeviceVulkan12Properties *v12 = &adapter->properties12;
  READ(adapter, properties11, VULKAN_1_1_PROPERTIES);
  READ(adapter, properties12, VULKAN_1_2_PROPERTIES);
  READ(adapter, properties13, VULKAN_1_3_PROPERTIES);
  memcpy(adapter->identity[0], v11->deviceUUID, VK_UUID_SIZE);
  memcpy(adapter->identity[1], v11->driverUUID, VK_UUID_SIZE);
  adapter->max_allocation = v11->maxMemoryAllocationSize;
  snprintf(adapter->info.driver, sizeof adapter->info.driver, "%.100s %.150s", v12->driverName,
           v12->driverInfo);
}

static void inspect(VkPhysicalDevice handle, gpu_adapter *adapter) {
  *adapter = (gpu_adapter){.handle = handle};
  weft_device_info *info = &adapter->info;
  vkGetPhysicalDeviceProperties(handle, &adapter->properties);
  vkGetPhysicalDeviceMemoryProperties(handle, &adapter->memory);
  snprintf(info->name, sizeof info->name, "%s", adapter->properties.deviceName);
  info->type = TYPES[type_rank(adapter)].name;
  info->max_image_size = adapter->properties.limits.maxImageDimension2D;
  for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
    if (adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      info->memory_bytes = MAX(info->memory_bytes, adapter->memory.memoryHeaps[i].size);
  if (!assign_queues(adapter))
    info->missing = "a graphics queue";
  else if (adapter->properties.apiVersion < VK_API_VERSION_1_3)
    info->missing = "Vulkan 1.3";
  else if (!adapter_has_extension(adapter, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME))
    info->missing = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
  else
    inspect_modern(adapter);
}

static bool is_better(const gpu_adapter *a, const gpu_adapter *b) {
  if (!a->info.missing != !b->info.missing)
    return !a->info.missing;
  return type_rank(a) != type_rank(b) ? type_rank(a) < type_rank(b)
                                      : a->info.memory_bytes > b->info.memory_bytes;
}

static uint32_t find_peer_group(VkInstance instance, const VkPhysicalDevice *handles, VkPhysicalDevice own) {
  VkPhysicalDeviceGroupProperties groups[MOST_ADAPTERS];
  uint32_t count = MOST_ADAPTERS;
  for (uint32_t i = 0; i < count; i++)
    groups[i] =
        (VkPhysicalDeviceGroupProperties){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES};
  if (vkEnumeratePhysicalDeviceGroups(instance, &count, groups) < 0)
    count = 0;
  for (uint32_t index = 0;; index++) {
    bool grouped = handles[index] == own;
    for (uint32_t i = 0; i < count; i++) {
      int members = 0;
      for (uint32_t j = 0; j < groups[i].physicalDeviceCount; j++)
        members += groups[i].physicalDevices[j] == own || groups[i].physicalDevices[j] == handles[index];
      grouped |= members == 2;
    }
    if (grouped)
      return index;
  }
}

weft_status adapter_find(const gpu_instance *instance, const weft_device_desc *desc, gpu_adapter *adapter,
                         uint32_t *count, weft_error *error) {
  VkPhysicalDevice handles[MOST_ADAPTERS];
  uint32_t found = MOST_ADAPTERS, best = 0;
  if (vkEnumeratePhysicalDevices(instance->handle, &found, handles) < 0)
    found = 0;
  if (count)
    *count = found;
  if (!found)
    return fail(
        error, WEFT_DEVICE, NOWHERE,
        "Vulkan finds no device; install your GPU's driver, or mesa-vulkan-drivers to run on the CPU");
  if (desc->has_index && desc->index >= found)
    return fail(error, WEFT_DEVICE, NOWHERE, "there is no device %u; `weft devices` lists the %u present",
                desc->index, found);
  inspect(handles[0], adapter);
  for (uint32_t i = 1; i < found; i++) {
    gpu_adapter other;
    inspect(handles[i], &other);
    if (is_better(&other, adapter)) {
      *adapter = other;
      best = i;
    }
  }
  if (desc->has_index)
    inspect(handles[desc->index], adapter);
  adapter->index = desc->has_index ? desc->index : best;
  adapter->info.peer_group = find_peer_group(instance->handle, handles, adapter->handle);
  adapter->info.best = !adapter->info.missing && adapter->handle == handles[best];
  if (!adapter->info.missing)
    inspect_features(adapter, instance);
  return WEFT_OK;
}
