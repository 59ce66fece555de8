/* The extensions that a device offers. */
#include "gpu/native.h"

#include <stdlib.h>
#include <string.h>

VkExtensionProperties *adapter_extensions(const gpu_adapter *adapter, uint32_t *count) {
  *count = 0;
  vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, count, NULL);
  VkExtensionProperties *extensions = calloc(*count + 1, sizeof *extensions);
  if (!extensions || vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, count, extensions) < 0)
    *count = 0;
  return extensions;
}

bool adapter_has_extension(const gpu_adapter *adapter, const char *name) {
  uint32_t count;
  VkExtensionProperties *extensions = adapter_extensions(adapter, &count);
  bool found = false;
  for (uint32_t i = 0; i < count; i++)
    found |= !strcmp(extensions[i].extensionName, name);
  free(extensions);
  return found;
}
