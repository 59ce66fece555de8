/* Command pools, and the segments that batches are made of. */
#include "gpu/record.h"

#include <stdlib.h>

#define DOING "recording commands"

weft_status recorder_start(recorder *recorder, uint32_t batch_count, gpu_commands **commands,
                           weft_error *error) {
  gpu_commands *made = recorder->commands = *commands = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->device = recorder->lanes->device;
  made->batch_starts = ARENA_NEW(&made->arena, uint32_t, batch_count + 1);
  return made->batch_starts ? WEFT_OK : fail_memory(error);
}

/* lavapipe 22 skips a barrier that is the first or last command of its buffer, and may then overwrite aliased
 * memory while a draw still reads it. So on the CPU each buffer starts and ends with a harmless command. */
static void pad(const recorder *recorder) {
  if (recorder->buffer &&
      recorder->lanes->device->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    vkCmdSetLineWidth(recorder->buffer, 1);
}

static weft_status close_segment(recorder *recorder, weft_error *error) {
  recorder_label(recorder, "");
  pad(recorder);
  VkResult result = recorder->buffer ? vkEndCommandBuffer(recorder->buffer) : VK_SUCCESS;
  recorder->buffer = VK_NULL_HANDLE;
  recorder->bound = NULL;
  return gpu_result(recorder->lanes->device, result, DOING, error);
}

weft_status recorder_open(recorder *recorder, uint32_t step, weft_error *error) {
  gpu_commands *commands = recorder->commands;
  weft_device *device = commands->device;
  if (recorder->buffer && commands->segments.items[commands->segments.count - 1].step == step)
    return WEFT_OK;
  TRY(close_segment(recorder, error));
  VkCommandPool *pool = &commands->pools[recorder->channel];
  VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex =
                                           recorder->lanes->queues[recorder->channel]->place.family};
  if (!*pool)
    TRY(gpu_result(device, vkCreateCommandPool(device->handle, &pool_info, NULL, pool), DOING, error));
  VkCommandBufferAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = *pool, .commandBufferCount = 1};
  TRY(gpu_result(device, vkAllocateCommandBuffers(device->handle, &info, &recorder->buffer), DOING, error));
  segment *added = LIST_ADD(&commands->arena, commands->segments);
  if (!added)
    return fail_memory(error);
  *added = (segment){recorder->buffer, step};
  VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  TRY(gpu_result(device, vkBeginCommandBuffer(recorder->buffer, &begin), DOING, error));
  pad(recorder);
  return WEFT_OK;
}

weft_status recorder_end_batch(recorder *recorder, uint32_t batch, weft_error *error) {
  recorder->commands->batch_starts[batch + 1] = recorder->commands->segments.count;
  return close_segment(recorder, error);
}

weft_status recorder_finish(recorder *recorder, weft_error *error) {
  gpu_commands *commands = recorder->commands;
  commands->submitted = ARENA_NEW(&commands->arena, VkCommandBufferSubmitInfo, commands->segments.count);
  return commands->submitted ? WEFT_OK : fail_memory(error);
}

void gpu_commands_destroy(gpu_commands *commands) {
  if (!commands)
    return;
  for (int c = 0; c < CHANNEL_COUNT; c++)
    vkDestroyCommandPool(commands->device->handle, commands->pools[c], NULL);
  for (uint32_t i = 0; i < commands->held.count; i++)
    gpu_resource_release(commands->held.items[i]);
  arena_free(&commands->arena);
  free(commands);
}
