/* Turning Vulkan's results into errors. */
#include "gpu/native.h"

weft_status gpu_fail_lost(const weft_device *device, weft_error *error) {
  return fail(error, WEFT_DEVICE, NOWHERE,
              "the device %s is lost; a shader may have run too long, or the driver was reset",
              device->adapter.info.name);
}

weft_status gpu_result(weft_device *device, VkResult result, const char *doing, weft_error *error) {
  if (result >= VK_SUCCESS)
    return WEFT_OK;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS)
    return fail(error, WEFT_DEVICE, NOWHERE, "out of %s memory while %s; use smaller or fewer resources",
                result == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "device", doing);
  if (result != VK_ERROR_DEVICE_LOST || !device)
    return fail(error, WEFT_DEVICE, NOWHERE, "the driver failed while %s (VkResult %d)", doing, result);
  device->lost = true;
  return gpu_fail_lost(device, error);
}
