/* Recording uploads and downloads. */
#include "base/format.h"
#include "gpu/pass_kinds.h"

static region staging_of(const recorder *recorder, const plan_step *step) {
  return region_whole(recorder->frame->staging[step_index(recorder, step)]);
}

weft_status record_upload(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                          weft_error *error) {
  (void)patch;
  (void)error;
  region staging = staging_of(recorder, step);
  record_handover(recorder, staging.resource, true);
  record_copy(recorder->buffer, staging, step_region(recorder, step, step->pass->to, USE_COPY, true));
  record_handover(recorder, staging.resource, false);
  return WEFT_OK;
}

static void copy_later_mips(const recorder *recorder, weft_view view, region from, region staging) {
  for (uint32_t i = 1; i < view.mips; i++) {
    from.parts.mip++;
    VkBufferImageCopy copy = texel_copy(from);
    copy.bufferOffset = graph_view_bytes(recorder->frame->plan->graph, view, i);
    vkCmdCopyImageToBuffer(recorder->buffer, from.resource->image, from.layout, staging.resource->buffer, 1,
                           &copy);
  }
}

weft_status record_download(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                            weft_error *error) {
  (void)patch;
  (void)error;
  region staging = staging_of(recorder, step);
  record_handover(recorder, staging.resource, true);
  region from = step_region(recorder, step, step->pass->from, USE_COPY, false);
  record_copy(recorder->buffer, from, staging);
  copy_later_mips(recorder, step->pass->from, from, staging);
  record_host_barrier(recorder->buffer);
  record_handover(recorder, staging.resource, false);
  return WEFT_OK;
}

static void copy_to_bytes(VkCommandBuffer buffer, region to, const gpu_copy *copy) {
  vkCmdCopyBuffer(buffer, copy->staging->buffer, to.resource->buffer, 1,
                  &(VkBufferCopy){copy->offset, copy->at, copy->bytes});
}

/* The layer of a region is a slice, if the image is 3D. */
static VkBufferImageCopy area_copy(region to, const gpu_copy *copy) {
  weft_region area = copy->region;
  bool volume = to.resource->shape.volume;
  VkBufferImageCopy texels = texel_copy(to);
  texels.bufferOffset = copy->offset;
  texels.imageSubresource.baseArrayLayer += volume ? 0 : area.layer;
  texels.imageSubresource.layerCount = 1;
  texels.imageOffset = (VkOffset3D){(int32_t)area.x, (int32_t)area.y, volume ? (int32_t)area.layer : 0};
  texels.imageExtent = (VkExtent3D){area.width, area.height, 1};
  return texels;
}

static void copy_to_texels(VkCommandBuffer buffer, region to, const gpu_copy *copy) {
  if (!copy->region.width) {
    record_fill_mips(buffer, copy->staging, copy->offset, to);
    return;
  }
  VkBufferImageCopy texels = area_copy(to, copy);
  vkCmdCopyBufferToImage(buffer, copy->staging->buffer, to.resource->image, to.layout, 1, &texels);
}

static void record_copies(const recorder *recorder, const plan_step *step, weft_view view,
                          const gpu_copy *first) {
  region to = step_region(recorder, step, view, USE_COPY, true);
  for (const gpu_copy *copy = first; copy; copy = copy->next) {
    if (copy->ordered && copy != first)
      record_copy_barrier(recorder->buffer);
    record_handover(recorder, copy->staging, true);
    (resource_has_texels(&to.resource->shape) ? copy_to_texels : copy_to_bytes)(recorder->buffer, to, copy);
    record_handover(recorder, copy->staging, false);
  }
}

weft_status record_patched_upload(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                                  weft_error *error) {
  (void)error;
  record_copies(recorder, step, step->pass->to, patch->copies);
  return WEFT_OK;
}

/* Many pages go in one command, since they all come from one buffer. Commands never write the same blocks,
 * but validation layer 1.3 takes them to if those are compressed, unless a barrier lies between. */
static void record_pages(const recorder *recorder, region to, const gpu_copy *page) {
  VkBufferImageCopy copies[256];
  while (page) {
    gpu_resource *staging = page->staging;
    uint32_t count = 0;
    for (; page && count < COUNT_OF(copies); page = page->next)
      copies[count++] = area_copy(to, page);
    record_handover(recorder, staging, true);
    vkCmdCopyBufferToImage(recorder->buffer, staging->buffer, to.resource->image, to.layout, count, copies);
    record_handover(recorder, staging, false);
    if (page && format_is_compressed(to.resource->shape.format))
      record_copy_barrier(recorder->buffer);
  }
}

weft_status record_page_upload(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                               weft_error *error) {
  (void)error;
  record_pages(recorder, step_region(recorder, step, step->pass->to, USE_COPY, true), patch->pages.atlas);
  record_copies(recorder, step, step->pass->paging.table, patch->pages.table);
  return WEFT_OK;
}
