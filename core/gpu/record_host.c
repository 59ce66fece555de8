/* Recording uploads and downloads. */
#include "gpu/record.h"

enum { COPIES_AT_ONCE = 256 };

static void record_copy_barrier(VkCommandBuffer buffer) {
  record_memory_barrier(buffer, VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                        VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT);
}

static void record_patch(VkCommandBuffer buffer, region to, const gpu_patch *patch) {
  if (to.resource->buffer) {
    vkCmdCopyBuffer(buffer, patch->staging->buffer, to.resource->buffer, 1,
                    &(VkBufferCopy){patch->offset, patch->at, patch->bytes});
    return;
  }
  VkBufferImageCopy copy = texel_copy(to);
  weft_region part = patch->region;
  copy.bufferOffset = patch->offset;
  if (part.width) {
    bool volume = to.resource->shape.volume;
    copy.imageSubresource.baseArrayLayer += volume ? 0 : part.layer;
    copy.imageSubresource.layerCount = 1;
    copy.imageOffset = (VkOffset3D){(int32_t)part.x, (int32_t)part.y, volume ? (int32_t)part.layer : 0};
    copy.imageExtent = (VkExtent3D){part.width, part.height, 1};
  }
  vkCmdCopyBufferToImage(buffer, patch->staging->buffer, to.resource->image, to.layout, 1, &copy);
}

static void record_patches(const recorder *recorder, const plan_step *step, const gpu_patch *first) {
  for (const gpu_patch *patch = first; patch; patch = patch->next) {
    weft_view view = patch->to_pages ? step->pass->from : step->pass->to;
    if (patch->ordered && patch != first)
      record_copy_barrier(recorder->buffer);
    record_patch(recorder->buffer, region_of(recorder, view, planned_use(step, view, USE_COPY, true)), patch);
  }
}

/* Each goes where it lies in the whole image, so that all the devices fill one buffer. */
static void record_tiles(const recorder *recorder, region from, const gpu_resource *to,
                         const gpu_patch *patch) {
  const graph_resource *shape = &from.resource->shape;
  VkBufferImageCopy copies[COPIES_AT_ONCE];
  for (uint32_t i = 0; i < patch->tile_count; i++) {
    weft_region tile = patch->tiles[i];
    copies[i % COPIES_AT_ONCE] = (VkBufferImageCopy){((uint64_t)tile.y * shape->width + tile.x) *
                                                         weft_format_describe(shape->format)->bytes,
                                                     shape->width,
                                                     0,
                                                     texel_copy(from).imageSubresource,
                                                     {(int32_t)tile.x, (int32_t)tile.y, 0},
                                                     {tile.width, tile.height, 1}};
    if ((i + 1) % COPIES_AT_ONCE && i + 1 < patch->tile_count)
      continue;
    /* The validation layer takes a copy to write all the rows that it touches. */
    if (i >= COPIES_AT_ONCE && gpu_device_validates(to->device))
      record_copy_barrier(recorder->buffer);
    vkCmdCopyImageToBuffer(recorder->buffer, from.resource->image, from.layout, to->buffer,
                           i % COPIES_AT_ONCE + 1, copies);
  }
}

/* Takes a linked buffer from the other devices, or hands it back. */
static void record_handover(const recorder *recorder, const gpu_resource *link, bool taking) {
  uint32_t own = recorder->lanes->queues[recorder->channel]->place.family;
  VkAccessFlags2 access = VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT;
  VkBufferMemoryBarrier2 barrier = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                    NULL,
                                    taking ? 0 : VK_PIPELINE_STAGE_2_COPY_BIT,
                                    taking ? 0 : access,
                                    taking ? VK_PIPELINE_STAGE_2_COPY_BIT : 0,
                                    taking ? access : 0,
                                    taking ? VK_QUEUE_FAMILY_EXTERNAL : own,
                                    taking ? own : VK_QUEUE_FAMILY_EXTERNAL,
                                    link->buffer,
                                    0,
                                    VK_WHOLE_SIZE};
  vkCmdPipelineBarrier2(recorder->buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                              .bufferMemoryBarrierCount = 1,
                                                              .pBufferMemoryBarriers = &barrier});
}

void record_host_copy(const recorder *recorder, uint32_t index, const gpu_patch *patches) {
  const plan_step *step = &recorder->frame->plan->steps.items[index];
  gpu_resource *staging = recorder->frame->staging[index];
  bool up = step->pass->type == PASS_UPLOAD;
  if (!staging) {
    record_patches(recorder, step, patches);
    return;
  }
  weft_view view = up ? step->pass->to : step->pass->from;
  region own = region_of(recorder, view, planned_use(step, view, USE_COPY, up));
  if (staging->linked)
    record_handover(recorder, staging, true);
  if (step->pass->section)
    record_tiles(recorder, own, staging, patches);
  else
    record_copy(recorder->buffer, up ? region_whole(staging) : own, up ? own : region_whole(staging));
  if (!up)
    record_memory_barrier(recorder->buffer, VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                          VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
  if (staging->linked)
    record_handover(recorder, staging, false);
}
