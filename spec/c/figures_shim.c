/* Preloaded by spec/code_spec.lua, to stand in for a driver's VK_KHR_pipeline_executable_properties.
 *
 * WEFT_FIGURES="NAME=N;NAME=N|NAME=N" gives every pipeline those executables and statistics. If it is empty,
 * the device lacks the extension. Each pipeline that captures statistics prints a line. */
#include "gpu/native.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((PFN_##name)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), #name))
#define EXTENSION VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME
#define CAPTURE VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR

static _Thread_local VkPipeline captured; /* the latest */

static const char *figures(void) {
  const char *text = getenv("WEFT_FIGURES");
  return text ? text : "";
}

EXPORTED VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer,
                                                       uint32_t *count, VkExtensionProperties *extensions) {
  VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
  for (uint32_t i = 0; extensions && i < *count; i++)
    if (!strcmp(extensions[i].extensionName, EXTENSION))
      extensions[i].extensionName[0] = '\0';
  if (extensions && *figures())
    extensions[*count] = (VkExtensionProperties){EXTENSION, 1};
  *count += *figures() != '\0';
  return result;
}

/* Takes the extension's features out of a chain, for a driver that may not know them. */
static VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *unchain(VkBaseOutStructure *link) {
  for (; link->pNext; link = link->pNext)
    if (link->pNext->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR) {
      VkBaseOutStructure *found = link->pNext;
      link->pNext = found->pNext;
      return (VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *)found;
    }
  return NULL;
}

EXPORTED void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features) {
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR *own = unchain((VkBaseOutStructure *)features);
  REAL(vkGetPhysicalDeviceFeatures2)(device, features);
  if (own)
    own->pipelineExecutableInfo = true;
}

EXPORTED VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDevice *device) {
  const char *kept[FEATURE_COUNT];
  VkDeviceCreateInfo plain = *info;
  plain.ppEnabledExtensionNames = kept;
  plain.enabledExtensionCount = 0;
  for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
    if (strcmp(info->ppEnabledExtensionNames[i], EXTENSION) != 0)
      kept[plain.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
  unchain((VkBaseOutStructure *)&plain);
  return REAL(vkCreateDevice)(physical, &plain, allocator, device);
}

#define CREATING(name, info_type)                                                                            \
  EXPORTED VkResult name(VkDevice device, VkPipelineCache cache, uint32_t count, const info_type *info,      \
                         const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {                     \
    info_type plain = *info;                                                                                 \
    plain.flags &= ~CAPTURE;                                                                                 \
    VkResult result = REAL(name)(device, cache, count, &plain, allocator, pipeline);                         \
    if (info->flags & CAPTURE) {                                                                             \
      captured = *pipeline;                                                                                  \
      fputs("captured\n", stderr);                                                                           \
    }                                                                                                        \
    return result;                                                                                           \
  }

CREATING(vkCreateComputePipelines, VkComputePipelineCreateInfo)
CREATING(vkCreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)

static VkResult list_executables(VkDevice device, const VkPipelineInfoKHR *info, uint32_t *count,
                                 VkPipelineExecutablePropertiesKHR *executables) {
  (void)device;
  *count = 1;
  for (const char *at = figures(); *at; at++)
    *count += *at == '|';
  for (uint32_t i = 0; i < *count; i++)
    snprintf(executables[i].name, sizeof executables[i].name, "part %u", i + 1);
  return info->pipeline == captured ? VK_SUCCESS : VK_ERROR_UNKNOWN;
}

static VkResult list_statistics(VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
                                VkPipelineExecutableStatisticKHR *statistics) {
  (void)device;
  const char *at = figures();
  for (uint32_t i = 0; i < info->executableIndex; i++)
    at = strchr(at, '|') + 1;
  for (*count = 0; *at && *at != '|'; ++*count) {
    char *end;
    int length = (int)strcspn(at, "=");
    snprintf(statistics[*count].name, sizeof statistics->name, "%.*s", length, at);
    statistics[*count].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
    statistics[*count].value.u64 = strtoull(at + length + 1, &end, 10);
    at = end + (*end == ';');
  }
  return VK_SUCCESS;
}

EXPORTED PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name) {
  if (!strcmp(name, "vkGetPipelineExecutablePropertiesKHR"))
    return (PFN_vkVoidFunction)list_executables;
  if (!strcmp(name, "vkGetPipelineExecutableStatisticsKHR"))
    return (PFN_vkVoidFunction)list_statistics;
  return REAL(vkGetDeviceProcAddr)(device, name);
}
