/* Recording barriers. */
#include "gpu/record.h"

enum { TRANSITIONS_AT_ONCE = 64 };

void record_memory_barrier(VkCommandBuffer buffer, VkPipelineStageFlags2 from_stages,
                           VkAccessFlags2 from_access, VkPipelineStageFlags2 to_stages,
                           VkAccessFlags2 to_access) {
  VkMemoryBarrier2 barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL, from_stages, from_access, to_stages, to_access};
  vkCmdPipelineBarrier2(buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                    .memoryBarrierCount = 1,
                                                    .pMemoryBarriers = &barrier});
}

VkImageMemoryBarrier2 image_transition(const gpu_resource *image, const plan_barrier *barrier) {
  return (VkImageMemoryBarrier2){.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                 .srcStageMask = native_stages(barrier->from.stages),
                                 .srcAccessMask = native_access(barrier->from.access),
                                 .dstStageMask = native_stages(barrier->to.stages),
                                 .dstAccessMask = native_access(barrier->to.access),
                                 .oldLayout = native_layout(barrier->from_layout, image->shape.format),
                                 .newLayout = native_layout(barrier->to_layout, image->shape.format),
                                 .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                 .image = image->image,
                                 .subresourceRange = native_range(&image->shape, barrier->parts)};
}

/* Drivers flush whole caches, so all that changes no layout is said as one memory barrier. */
static VkMemoryBarrier2 merge_barriers(const plan_barrier *barriers, uint32_t count) {
  sync_scope from = {0}, to = {0};
  for (const plan_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
    if (barrier->from_layout != barrier->to_layout && !barrier->aliasing)
      continue;
    scope_join(&from, barrier->from);
    scope_join(&to, barrier->to);
  }
  return (VkMemoryBarrier2){VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL,
                            native_stages(from.stages),         native_access(from.access),
                            native_stages(to.stages),           native_access(to.access)};
}

void record_barriers(const recorder *recorder, const plan_barrier *barriers, uint32_t count) {
  VkMemoryBarrier2 merged = merge_barriers(barriers, count);
  VkImageMemoryBarrier2 transitions[TRANSITIONS_AT_ONCE];
  VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                           .memoryBarrierCount = merged.srcStageMask != 0,
                           .pMemoryBarriers = &merged,
                           .pImageMemoryBarriers = transitions};
  for (const plan_barrier *barrier = barriers; barrier < barriers + count; barrier++) {
    if (barrier->from_layout == barrier->to_layout)
      continue;
    if (info.imageMemoryBarrierCount == TRANSITIONS_AT_ONCE) {
      vkCmdPipelineBarrier2(recorder->buffer, &info);
      info.memoryBarrierCount = info.imageMemoryBarrierCount = 0;
    }
    /* Only kept resources have a previous copy, and they never change layout. */
    transitions[info.imageMemoryBarrierCount++] =
        image_transition(recorder->frame->current[barrier->resource], barrier);
  }
  vkCmdPipelineBarrier2(recorder->buffer, &info);
}

void record_copy_barrier(VkCommandBuffer buffer) {
  record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                        VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT);
}

void record_host_barrier(VkCommandBuffer buffer) {
  record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                        VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
}

void record_handover(const recorder *recorder, const gpu_resource *staging, bool taking) {
  if (!staging->memory.shared.bytes)
    return;
  uint32_t own = recorder->lanes->queues[recorder->channel]->place.family;
  VkAccessFlags2 access = VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT;
  VkBufferMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                    .srcStageMask = taking ? 0 : VK_PIPELINE_STAGE_2_COPY_BIT,
                                    .srcAccessMask = taking ? 0 : access,
                                    .dstStageMask = taking ? VK_PIPELINE_STAGE_2_COPY_BIT : 0,
                                    .dstAccessMask = taking ? access : 0,
                                    .srcQueueFamilyIndex = taking ? VK_QUEUE_FAMILY_EXTERNAL : own,
                                    .dstQueueFamilyIndex = taking ? own : VK_QUEUE_FAMILY_EXTERNAL,
                                    .buffer = staging->buffer,
                                    .size = VK_WHOLE_SIZE};
  vkCmdPipelineBarrier2(recorder->buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                              .bufferMemoryBarrierCount = 1,
                                                              .pBufferMemoryBarriers = &barrier});
}
