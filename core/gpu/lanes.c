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

static VkSemaphoreSubmitInfo point_on(const gpu_lanes *lanes, int channel, uint64_t value) {
  return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                 .semaphore = lanes->timelines[channel],
                                 .value = value,
                                 .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

static weft_status record_late(const gpu_lanes *lanes, const gpu_submission *submission, const segment *late,
                               const gpu_patch *patch, int stamps, weft_error *error) {
  recorder recorder = {.lanes = lanes, .frame = &submission->commands->frame, .channel = submission->channel};
  TRY(recorder_reopen(&recorder, late, error));
  TRY(record_step(&recorder, late->step, patch, stamps, error));
  return recorder_close(&recorder, error);
}

static void add_buffer(const gpu_submission *submission, VkSubmitInfo2 *info, VkCommandBuffer buffer) {
  submission->commands->submitted[info->commandBufferInfoCount++] = (VkCommandBufferSubmitInfo){
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = buffer};
}

static weft_status submit(const gpu_lanes *lanes, int channel, const VkSubmitInfo2 *info, VkFence fence,
                          weft_error *error) {
  gpu_queue *queue = lanes->queues[channel];
  uv_mutex_lock(&queue->lock);
  VkResult result = vkQueueSubmit2(queue->handle, 1, info, fence);
  uv_mutex_unlock(&queue->lock);
  return gpu_result(lanes->device, result, "submitting a frame", error);
}

/* Submits what `info` has so far and one more round of a deal, and waits for it. */
static weft_status run_round(const gpu_lanes *lanes, const gpu_submission *submission, const segment *late,
                             VkSubmitInfo2 *info, weft_error *error) {
  weft_device *device = lanes->device;
  add_buffer(submission, info, late->buffer);
  TRY(submit(lanes, submission->channel, info, lanes->pulled, error));
  info->waitSemaphoreInfoCount = info->commandBufferInfoCount = 0;
  VkResult result = vkWaitForFences(device->handle, 1, &lanes->pulled, true,
                                    (uint64_t)(MIN(submission->timeout, 1e9) * 1e9));
  if (result != VK_TIMEOUT)
    return gpu_result(device, result ? result : vkResetFences(device->handle, 1, &lanes->pulled),
                      "waiting for tiles", error);
  const graph_pass *pass = submission->commands->frame.plan->steps.items[late->step].pass;
  gpu_device_abandon(device);
  return fail(
      error, WEFT_TIMEOUT, pass->desc.origin,
      "pass \"%s\" has not finished on the GPU after %g s; look for an endless loop, or raise the timeout",
      pass->desc.name, submission->timeout);
}

/* The first round has no tiles, so that a device takes none before it is free. */
static weft_status run_pulls(const gpu_lanes *lanes, const gpu_submission *submission, const segment *late,
                             VkSubmitInfo2 *info, weft_error *error) {
  gpu_patch *patch = (gpu_patch *)submission->patches[late->step];
  int stamps = STAMP_START;
  do {
    TRY(record_late(lanes, submission, late, patch, stamps, error));
    TRY(run_round(lanes, submission, late, info, error));
    stamps = 0;
  } while (patch->pull(patch));
  return record_late(lanes, submission, late, patch, STAMP_END, error);
}

weft_status gpu_lanes_submit(const gpu_lanes *lanes, const gpu_submission *submission, weft_error *error) {
  gpu_commands *commands = submission->commands;
  VkSemaphoreSubmitInfo waits[CHANNEL_COUNT];
  VkSemaphoreSubmitInfo signal = point_on(lanes, submission->channel, submission->signal);
  VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                        .pWaitSemaphoreInfos = waits,
                        .pCommandBufferInfos = commands->submitted,
                        .pSignalSemaphoreInfos = &signal};
  for (int c = 0; c < CHANNEL_COUNT; c++)
    if (submission->waits[c])
      waits[info.waitSemaphoreInfoCount++] = point_on(lanes, c, submission->waits[c]);
  const recorded_batch *batch = &commands->batches[submission->batch];
  for (uint32_t i = batch->first; i < batch->end; i++) {
    segment part = batch->part->segments.items[i];
    if (part.step != PLAN_NONE && submission->skipped[part.step])
      continue;
    const gpu_patch *patch = part.late ? submission->patches[part.step] : NULL;
    if (patch && patch->pull)
      TRY(run_pulls(lanes, submission, &part, &info, error));
    else if (part.late)
      TRY(record_late(lanes, submission, &part, patch, STAMP_START | STAMP_END, error));
    add_buffer(submission, &info, part.buffer);
  }
  info.signalSemaphoreInfoCount = 1;
  return submit(lanes, submission->channel, &info, VK_NULL_HANDLE, error);
}
