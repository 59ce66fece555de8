/* Submitting batches, and waiting for them. */
#include "gpu/record.h"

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
  return WEFT_OK;
}

void gpu_lanes_destroy(gpu_lanes *lanes) {
  for (int c = 0; lanes && c < CHANNEL_COUNT; c++)
    vkDestroySemaphore(lanes->device->handle, lanes->timelines[c], NULL);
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

static VkSemaphoreSubmitInfo point_on(const gpu_lanes *lanes, int channel, uint64_t value) {
  return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                 .semaphore = lanes->timelines[channel],
                                 .value = value,
                                 .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

static weft_status record_late(const gpu_lanes *lanes, const gpu_submission *submission, const segment *late,
                               weft_error *error) {
  recorder recorder = {.lanes = lanes, .frame = &submission->commands->frame, .channel = submission->channel};
  TRY(recorder_reopen(&recorder, late, error));
  TRY(record_step(&recorder, late->step, submission->patches[late->step], error));
  return recorder_close(&recorder, error);
}

weft_status gpu_lanes_submit(const gpu_lanes *lanes, const gpu_submission *submission, weft_error *error) {
  gpu_commands *commands = submission->commands;
  VkSemaphoreSubmitInfo waits[CHANNEL_COUNT];
  VkSemaphoreSubmitInfo signal = point_on(lanes, submission->channel, submission->signal);
  VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                        .pWaitSemaphoreInfos = waits,
                        .pCommandBufferInfos = commands->submitted,
                        .signalSemaphoreInfoCount = 1,
                        .pSignalSemaphoreInfos = &signal};
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (submission->waits[c])
      waits[info.waitSemaphoreInfoCount++] = point_on(lanes, c, submission->waits[c]);
  const recorded_batch *batch = &commands->batches[submission->batch];
  for (uint32_t i = batch->first; i < batch->end; i++) {
    segment part = batch->part->segments.items[i];
    if (part.step != PLAN_NONE && submission->skipped[part.step])
      continue;
    if (part.late)
      TRY(record_late(lanes, submission, &part, error));
    commands->submitted[info.commandBufferInfoCount++] = (VkCommandBufferSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = part.buffer};
  }
  gpu_queue *queue = lanes->queues[submission->channel];
  uv_mutex_lock(&queue->lock);
  VkResult result = vkQueueSubmit2(queue->handle, 1, &info, VK_NULL_HANDLE);
  uv_mutex_unlock(&queue->lock);
  return gpu_result(lanes->device, result, "submitting a frame", error);
}
