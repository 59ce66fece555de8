/* Telling a host about a device that it has not opened. */
#include "gpu/needs.h"

static weft_status find(gpu_instance **instance, uint32_t index, gpu_adapter *adapter, uint32_t *count,
                        weft_error *error) {
  TRY(instance_create(&(weft_device_desc){0}, instance, error));
  return adapter_find(*instance, &(weft_device_desc){.has_index = true, .index = index}, adapter, count,
                      error);
}

weft_status weft_device_describe(uint32_t index, weft_device_info *info, uint32_t *count, weft_error *error) {
  gpu_instance *instance;
  gpu_adapter adapter;
  *count = 0;
  weft_status status = find(&instance, index, &adapter, count, error);
  if (status == WEFT_OK)
    *info = adapter.info;
  instance_destroy(instance);
  return status;
}

static void list_features(const gpu_instance *instance, const gpu_adapter *adapter, weft_features *features) {
  const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
  *features = (weft_features){.shared_bytes = limits->maxComputeSharedMemorySize,
                              .workgroup_threads = limits->maxComputeWorkGroupInvocations,
                              .subgroup_sizes = subgroup_sizes(adapter)};
  features->name_count = features_name_all(&adapter->has, features->names);
  matrices_list(instance, adapter, features);
}

weft_status weft_device_features(uint32_t index, weft_features *features, weft_error *error) {
  gpu_instance *instance;
  gpu_adapter adapter;
  weft_status status = find(&instance, index, &adapter, NULL, error);
  if (status == WEFT_OK)
    list_features(instance, &adapter, features);
  instance_destroy(instance);
  return status;
}
