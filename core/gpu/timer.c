/* Timestamps around steps. The host resets them, since a transfer queue cannot. */
#include "gpu/native.h"

#include <stdlib.h>

typedef struct stamp {
  uint64_t ticks, available;
} stamp;

struct gpu_timer {
  weft_device *device;
  VkQueryPool pool;
  uint32_t count;
  uint64_t mask;  /* the bits that count on every queue used */
  stamp stamps[]; /* two a step */
};

weft_status gpu_timer_create(weft_device *device, uint32_t step_count, gpu_timer **timer, weft_error *error) {
  uint32_t count = 2 * step_count;
  *timer = calloc(1, sizeof **timer + count * sizeof(stamp));
  if (!*timer)
    return fail_memory(error);
  **timer = (gpu_timer){.device = device, .count = count, .mask = UINT64_MAX};
  VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = count};
  return gpu_result(device, vkCreateQueryPool(device->handle, &info, NULL, &(*timer)->pool),
                    "creating timers", error);
}

void gpu_timer_destroy(gpu_timer *timer) {
  if (timer)
    vkDestroyQueryPool(timer->device->handle, timer->pool, NULL);
  free(timer);
}

void timer_stamp(gpu_timer *timer, VkCommandBuffer buffer, const gpu_queue *queue, uint32_t step, bool end) {
  if (!queue->place.timestamp_bits)
    return;
  timer->mask &= UINT64_MAX >> (64 - queue->place.timestamp_bits);
  vkCmdWriteTimestamp2(buffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, timer->pool, 2 * step + end);
}

void gpu_timer_reset(gpu_timer *timer) {
  vkResetQueryPool(timer->device->handle, timer->pool, 0, timer->count);
}

void gpu_timer_fetch(gpu_timer *timer, uint32_t first, uint32_t count) {
  vkGetQueryPoolResults(timer->device->handle, timer->pool, 2 * first, 2 * count, 2 * sizeof(stamp) * count,
                        &timer->stamps[(size_t)2 * first], sizeof(stamp),
                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
}

double gpu_timer_ms(const gpu_timer *timer, uint32_t step) {
  const stamp *start = &timer->stamps[(size_t)2 * step], *end = start + 1;
  if (!start->available || !end->available)
    return -1;
  return (double)((end->ticks - start->ticks) & timer->mask) *
         timer->device->adapter.properties.limits.timestampPeriod * 1e-6;
}
