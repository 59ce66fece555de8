/* The first contents of kept resources. */
#include "gpu/record.h"

#include <string.h>

static void record_full_barrier(VkCommandBuffer buffer) {
  VkPipelineStageFlags2 stages = native_stages(SYNC_ALL);
  record_memory_barrier(buffer, stages, native_access(ACCESS_ALL), stages, native_access(ACCESS_ALL));
}

bool gpu_can_resample(const gpu_resource *image) {
  VkFormatFeatureFlags needed = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
  return resource_allows(&image->shape, USE_SCALE) && !resource_is_depth(&image->shape) &&
         image->shape.samples == 1 && (image->device->formats[image->shape.format] & needed) == needed;
}

static void make_general(VkCommandBuffer buffer, gpu_resource *image) {
  VkImageMemoryBarrier2 transition =
      image_transition(image, &(plan_barrier){.parts = region_whole(image).parts,
                                              .from = {SYNC_ALL, 0},
                                              .to = {SYNC_ALL, ACCESS_ALL},
                                              .from_layout = LAYOUT_UNDEFINED});
  vkCmdPipelineBarrier2(buffer, &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                    .imageMemoryBarrierCount = 1,
                                                    .pImageMemoryBarriers = &transition});
}

static void resample(VkCommandBuffer buffer, const gpu_fill *fill) {
  region from = region_whole(fill->from), to = region_whole(fill->to);
  for (; to.parts.mip < to.parts.mips; to.parts.mip++) {
    from.parts.mip = MIN(to.parts.mip, from.parts.mips - 1);
    record_scale(buffer, from, to, WEFT_FILTER_LINEAR);
  }
}

static weft_status record_fill(const recorder *recorder, const gpu_fill *fill, weft_error *error) {
  gpu_commands *commands = recorder->commands;
  gpu_resource **source = LIST_ADD(&commands->arena, commands->held);
  if (!source)
    return fail_memory(error);
  if (resource_has_texels(&fill->to->shape))
    make_general(recorder->buffer, fill->to);
  if (fill->from) {
    *source = gpu_resource_retain(fill->from);
    resample(recorder->buffer, fill);
    return WEFT_OK;
  }
  resource_operations_of(fill->declared)->clear(recorder->buffer, region_whole(fill->to));
  if (!fill->declared->data_bytes)
    return WEFT_OK;
  TRY(gpu_staging_create(commands->device, STAGING_UPLOAD, fill->declared->data_bytes, source, error));
  memcpy(gpu_staging_data(*source), fill->declared->data, fill->declared->data_bytes);
  record_full_barrier(recorder->buffer);
  if (fill->declared->mips > 1 && fill->declared->data_bytes == fill->declared->bytes)
    record_fill_mips(recorder->buffer, *source, 0, region_whole(fill->to));
  else
    record_copy(recorder->buffer, region_whole(*source), region_whole(fill->to));
  return WEFT_OK;
}

weft_status gpu_commands_fill(const gpu_lanes *lanes, const gpu_fill *fills, uint32_t count,
                              gpu_commands **commands, weft_error *error) {
  TRY(commands_create(lanes->device, 1, commands, error));
  recorder recorder = {.lanes = lanes,
                       .commands = *commands,
                       .job = LIST_ADD(&(*commands)->arena, (*commands)->jobs),
                       .channel = CHANNEL_RENDER};
  if (!recorder.job)
    return fail_memory(error);
  TRY(recorder_open(&recorder, PLAN_NONE, error));
  record_full_barrier(recorder.buffer);
  for (uint32_t i = 0; i < count; i++)
    TRY(record_fill(&recorder, &fills[i], error));
  record_full_barrier(recorder.buffer);
  TRY(recorder_end_batch(&recorder, 0, error));
  return commands_finish(*commands, error);
}
