/* Names for debuggers and profilers. A pass "a/b/c" is labelled "c", inside labels for its groups. */
#include "gpu/record.h"

#include <stdio.h>
#include <string.h>

void name_object(const weft_device *device, VkObjectType type, uint64_t handle, const char *name) {
  VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type,
                                        handle, name};
  if (name)
    device->instance->set_name(device->handle, &info);
}

static size_t shared_groups(const char *a, const char *b) {
  size_t length = 0;
  for (size_t i = 0; a[i] && a[i] == b[i]; i++)
    length = a[i] == '/' ? i + 1 : length;
  return length;
}

/* Weft's own passes are in no group, though they may end in a name that is. */
static size_t part_length(const char *name, const char *part) {
  return *name == '@' ? strlen(part) : strcspn(part, "/");
}

void recorder_label(recorder *recorder, const char *name) {
  const gpu_instance *instance = recorder->lanes->device->instance;
  const char *old = recorder->label ? recorder->label : "";
  size_t kept = *name == '@' ? 0 : shared_groups(old, name);
  for (const char *part = old + kept; *part; part += *part == '/') {
    instance->end_label(recorder->buffer);
    part += part_length(old, part);
  }
  for (const char *part = name + kept; *part; part += *part == '/') {
    char text[256];
    snprintf(text, sizeof text, "%.*s", (int)part_length(name, part), part);
    instance->begin_label(
        recorder->buffer,
        &(VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = text});
    part += part_length(name, part);
  }
  recorder->label = name;
}
