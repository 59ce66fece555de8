/* Recording the sending of tiles, into a staging buffer that other devices fill too. */
#include "base/format.h"
#include "gpu/pass_kinds.h"

enum { COPIES_AT_ONCE = 256 };

static const gpu_resource *shared_buffer(const recorder *recorder, const plan_step *step) {
  return recorder->frame->staging[step_index(recorder, step)];
}

/* A tile goes where it lies in the whole image, so that all the devices fill one buffer. */
static VkBufferImageCopy tile_copy(const graph_resource *image, VkImageSubresourceLayers layers,
                                   weft_region tile) {
  return (VkBufferImageCopy){
      .bufferOffset = format_offset(weft_format_describe(image->format), image->width, tile.x, tile.y),
      .bufferRowLength = image->width,
      .imageSubresource = layers,
      .imageOffset = {(int32_t)tile.x, (int32_t)tile.y, 0},
      .imageExtent = {tile.width, tile.height, 1}};
}

static void copy_tiles(VkCommandBuffer buffer, region from, const gpu_resource *to, const gpu_tiles *tiles) {
  VkImageSubresourceLayers layers = texel_copy(from).imageSubresource;
  VkBufferImageCopy copies[COPIES_AT_ONCE];
  for (uint32_t first = 0; first < tiles->count; first += COPIES_AT_ONCE) {
    uint32_t count = MIN(tiles->count - first, COPIES_AT_ONCE);
    for (uint32_t i = 0; i < count; i++)
      copies[i] = tile_copy(&from.resource->shape, layers, tiles->regions[first + i]);
    /* The validation layer takes a copy to write all the rows that it touches. */
    if (first && gpu_device_validates(to->device))
      record_copy_barrier(buffer);
    vkCmdCopyImageToBuffer(buffer, from.resource->image, from.layout, to->buffer, count, copies);
  }
}

weft_status record_send_tiles(recorder *recorder, const plan_step *step, const gpu_patch *patch,
                              weft_error *error) {
  (void)error;
  region from = step_region(recorder, step, step->pass->from, USE_COPY, false);
  record_handover(recorder, shared_buffer(recorder, step), true);
  copy_tiles(recorder->buffer, from, shared_buffer(recorder, step), patch->tiles);
  record_host_barrier(recorder->buffer);
  record_handover(recorder, shared_buffer(recorder, step), false);
  return WEFT_OK;
}
