/* Command pools, and the segments that batches are made of. */
#include "gpu/record.h"

#include <stdlib.h>

#define DOING "recording commands"

weft_status commands_create(weft_device *device, uint32_t batch_count, gpu_commands **commands,
                            weft_error *error) {
  gpu_commands *made = *commands = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  made->device = device;
  made->batches = ARENA_NEW(&made->arena, recorded_batch, batch_count);
  return made->batches ? WEFT_OK : fail_memory(error);
}

/* lavapipe 22 skips a barrier that is the first or last command of its buffer, and may then overwrite aliased
 * memory while a draw still reads it. So on the CPU each buffer starts and ends with a harmless command. */
static void pad(const recorder *recorder) {
  if (recorder->buffer &&
      recorder->lanes->device->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    vkCmdSetLineWidth(recorder->buffer, 1);
}

weft_status recorder_close(recorder *recorder, weft_error *error) {
  recorder_label(recorder, "");
  pad(recorder);
  VkResult result = recorder->buffer ? vkEndCommandBuffer(recorder->buffer) : VK_SUCCESS;
  recorder->buffer = VK_NULL_HANDLE;
  recorder->bound = NULL;
  return gpu_result(recorder->lanes->device, result, DOING, error);
}

/* A late segment has a pool of its own, since that is reset each time that it is recorded. */
static weft_status add_segment(recorder *recorder, segment segment, bool late, bool secondary,
                               weft_error *error) {
  record_job *job = recorder->job;
  weft_device *device = recorder->lanes->device;
  struct segment *added = LIST_ADD(&job->arena, job->segments);
  if (!added)
    return fail_memory(error);
  *added = segment;
  VkCommandPool *pool = late ? &added->late : &job->pools[recorder->channel];
  VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex =
                                           recorder->lanes->queues[recorder->channel]->place.family};
  for (size_t i = 0; secondary && !*pool && i < COUNT_OF(device->spare_pools); i++)
    *pool = atomic_exchange(&device->spare_pools[i], VK_NULL_HANDLE);
  if (!*pool)
    TRY(gpu_result(device, vkCreateCommandPool(device->handle, &pool_info, NULL, pool), DOING, error));
  VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                      .commandPool = *pool,
                                      .level = secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                         : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                      .commandBufferCount = 1};
  return gpu_result(device, vkAllocateCommandBuffers(device->handle, &info, &added->buffer), DOING, error);
}

static weft_status begin(recorder *recorder, const segment *segment,
                         const VkCommandBufferInheritanceInfo *inherited, weft_error *error) {
  VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                   inherited ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0,
                                   inherited};
  recorder->buffer = segment->buffer;
  TRY(gpu_result(recorder->lanes->device, vkBeginCommandBuffer(recorder->buffer, &info), DOING, error));
  pad(recorder);
  return WEFT_OK;
}

static weft_status open_buffer(recorder *recorder, uint32_t step,
                               const VkCommandBufferInheritanceInfo *inherited, weft_error *error) {
  TRY(add_segment(recorder, (segment){.step = step}, false, inherited, error));
  return begin(recorder, &recorder->job->segments.items[recorder->job->segments.count - 1], inherited, error);
}

weft_status recorder_open(recorder *recorder, uint32_t step, weft_error *error) {
  const record_job *job = recorder->job;
  if (recorder->buffer && job->segments.items[job->segments.count - 1].step == step)
    return WEFT_OK;
  TRY(recorder_close(recorder, error));
  return open_buffer(recorder, step, NULL, error);
}

weft_status recorder_defer(recorder *recorder, uint32_t step, weft_error *error) {
  TRY(recorder_close(recorder, error));
  return add_segment(recorder, (segment){.step = step}, true, false, error);
}

weft_status recorder_reopen(recorder *recorder, const segment *late, weft_error *error) {
  weft_device *device = recorder->lanes->device;
  TRY(gpu_result(device, vkResetCommandPool(device->handle, late->late, 0), DOING, error));
  return begin(recorder, late, NULL, error);
}

weft_status recorder_open_slice(recorder *recorder, const VkCommandBufferInheritanceRenderingInfo *targets,
                                weft_error *error) {
  VkCommandBufferInheritanceInfo inherited = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                              .pNext = targets};
  return open_buffer(recorder, PLAN_NONE, &inherited, error);
}

weft_status recorder_end_batch(recorder *recorder, uint32_t batch, weft_error *error) {
  recorder->commands->batches[batch] =
      (recorded_batch){recorder->job, recorder->batch_start, recorder->job->segments.count};
  recorder->batch_start = recorder->job->segments.count;
  return recorder_close(recorder, error);
}

weft_status commands_finish(gpu_commands *commands, weft_error *error) {
  uint32_t most = 0;
  for (uint32_t i = 0; i < commands->jobs.count; i++)
    most = MAX(most, commands->jobs.items[i].segments.count);
  commands->submitted = ARENA_NEW(&commands->arena, VkCommandBufferSubmitInfo, most);
  return commands->submitted ? WEFT_OK : fail_memory(error);
}

/* Each exchange leaves the pool in the device's list and takes out what lay there, so this ends at the first
 * empty entry. If there is none, the slice is left with one pool, which is destroyed with the rest. */
static void spare_pool(weft_device *device, record_job *slice) {
  VkCommandPool *pool = &slice->pools[CHANNEL_RENDER];
  if (!*pool)
    return;
  vkFreeCommandBuffers(device->handle, *pool, 1, &slice->segments.items->buffer);
  for (size_t i = 0; *pool && i < COUNT_OF(device->spare_pools); i++)
    *pool = atomic_exchange(&device->spare_pools[i], *pool);
}

void gpu_commands_destroy(gpu_commands *commands) {
  if (!commands)
    return;
  for (uint32_t i = 0; i < commands->jobs.count; i++) {
    if (commands->jobs.items[i].step != PLAN_NONE)
      spare_pool(commands->device, &commands->jobs.items[i]);
    for (int c = 0; c < CHANNEL_COUNT; c++)
      vkDestroyCommandPool(commands->device->handle, commands->jobs.items[i].pools[c], NULL);
    for (uint32_t j = 0; j < commands->jobs.items[i].segments.count; j++)
      vkDestroyCommandPool(commands->device->handle, commands->jobs.items[i].segments.items[j].late, NULL);
    set_pools_destroy(commands->device, &commands->jobs.items[i].set_pools);
    arena_free(&commands->jobs.items[i].arena);
  }
  for (uint32_t i = 0; i < commands->held.count; i++)
    gpu_resource_release(commands->held.items[i]);
  arena_free(&commands->arena);
  free(commands);
}
