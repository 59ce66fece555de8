/* Timestamps around steps and batches. The host resets them, since a transfer queue cannot. */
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
  uint64_t ticks; /* as they stood at ... */
  double seconds; /* ... this time on the monotonic clock */
  stamp stamps[]; /* two an interval */
};

weft_status gpu_timer_create(weft_device *device, uint32_t interval_count, gpu_timer **timer,
                             weft_error *error) {
  uint32_t count = 2 * interval_count;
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

void timer_stamp(gpu_timer *timer, VkCommandBuffer buffer, const gpu_queue *queue, uint32_t interval,
                 bool end) {
  if (!queue->place.timestamp_bits)
    return;
  timer->mask &= UINT64_MAX >> (64 - queue->place.timestamp_bits);
  vkCmdWriteTimestamp2(buffer, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, timer->pool, 2 * interval + end);
  /* lavapipe takes the time only at its next barrier, which an empty one brings forward. */
  if (timer->device->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    vkCmdPipelineBarrier2(buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO});
}

void gpu_timer_reset(gpu_timer *timer) {
  vkResetQueryPool(timer->device->handle, timer->pool, 0, timer->count);
}

void gpu_timer_fetch(gpu_timer *timer, uint32_t first, uint32_t count) {
  vkGetQueryPoolResults(timer->device->handle, timer->pool, 2 * first, 2 * count, 2 * sizeof(stamp) * count,
                        &timer->stamps[(size_t)2 * first], sizeof(stamp),
                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
}

double gpu_timer_ms(const gpu_timer *timer, uint32_t interval) {
  const stamp *start = &timer->stamps[(size_t)2 * interval], *end = start + 1;
  if (!start->available || !end->available)
    return -1;
  return (double)((end->ticks - start->ticks) & timer->mask) *
         timer->device->adapter.properties.limits.timestampPeriod * 1e-6;
}

/* A counter may be narrow enough to wrap, so ticks are compared by their nearest distance. */
static double seconds_after(const gpu_timer *timer, uint64_t ticks, uint64_t origin) {
  uint64_t ahead = (ticks - origin) & timer->mask, behind = (origin - ticks) & timer->mask;
  return (ahead < behind ? (double)ahead : -(double)behind) *
         timer->device->adapter.properties.limits.timestampPeriod * 1e-9;
}

void gpu_timer_calibrate(gpu_timer *timer, double ended_at) {
  static const VkCalibratedTimestampInfoEXT clocks[] = {
      {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
      {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
  const weft_device *device = timer->device;
  uint64_t now[2], deviation;
  if (device->read_clocks && device->read_clocks(device->handle, 2, clocks, now, &deviation) == VK_SUCCESS) {
    timer->ticks = now[0];
    timer->seconds = (double)now[1] * 1e-9;
    return;
  }
  timer->seconds = 0;
  for (const stamp *at = timer->stamps; at < timer->stamps + timer->count; at++)
    if (at->available && (timer->seconds == 0 || seconds_after(timer, at->ticks, timer->ticks) > 0)) {
      timer->ticks = at->ticks;
      timer->seconds = ended_at;
    }
}

double gpu_timer_start(const gpu_timer *timer, uint32_t interval) {
  return timer->seconds + seconds_after(timer, timer->stamps[(size_t)2 * interval].ticks, timer->ticks);
}
