/* The timelines of the channels, and waiting for them. */
#include "gpu/native.h"

#include <stdlib.h>

weft_status gpu_lanes_create(weft_device *device, bool one_queue, gpu_lanes **lanes, weft_error *error) {
  gpu_lanes *made = *lanes = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->device = device;
  VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
  for (int c = 0; c < CHANNEL_COUNT; c++) {
    made->queues[c] = &device->queues[device->adapter.queue_of[one_queue ? CHANNEL_RENDER : c]];
    TRY(gpu_result(device, vkCreateSemaphore(device->handle, &info, NULL, &made->timelines[c]),
                   "creating a timeline", error));
  }
  VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  return gpu_result(device, vkCreateFence(device->handle, &fence, NULL, &made->pulled), "creating a fence",
                    error);
}

void gpu_lanes_destroy(gpu_lanes *lanes) {
  for (int c = 0; lanes && c < CHANNEL_COUNT; c++)
    vkDestroySemaphore(lanes->device->handle, lanes->timelines[c], NULL);
  if (lanes)
    vkDestroyFence(lanes->device->handle, lanes->pulled, NULL);
  free(lanes);
}

weft_status gpu_lanes_wait(const gpu_lanes *lanes, int channel, uint64_t value, double seconds, bool *reached,
                           weft_error *error) {
  VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                              .semaphoreCount = 1,
                              .pSemaphores = &lanes->timelines[channel],
                              .pValues = &value};
  VkResult result = vkWaitSemaphores(lanes->device->handle, &info, (uint64_t)(seconds * 1e9));
  *reached = result == VK_SUCCESS;
  return gpu_result(lanes->device, result, "waiting for a frame", error);
}
