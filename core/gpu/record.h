/* Recording commands. For this room alone. */
#ifndef WEFT_GPU_RECORD_H
#define WEFT_GPU_RECORD_H

#include "gpu/native.h"

typedef struct recorder {
  const gpu_lanes *lanes;
  gpu_commands *commands;
  command_part *part;
  uint32_t batch_start; /* among its segments */
  const gpu_frame *frame;
  int channel;
  VkCommandBuffer buffer;    /* the open segment's, if there is one */
  const gpu_pipeline *bound; /* in that buffer */
  const char *label;         /* the pass whose labels are open in it */
} recorder;

/* With no parts yet. */
weft_status commands_create(weft_device *device, uint32_t batch_count, gpu_commands **commands,
                            weft_error *error);
weft_status commands_finish(gpu_commands *commands, weft_error *error);

/* Opens a secondary buffer, for draws within a pass that has these targets. */
weft_status recorder_open_slice(recorder *recorder, const VkCommandBufferInheritanceRenderingInfo *targets,
                                weft_error *error);
weft_status recorder_close(recorder *recorder, weft_error *error);

/* Makes sure that a segment for `step` (or PLAN_NONE) is open. */
weft_status recorder_open(recorder *recorder, uint32_t step, weft_error *error);

/* Adds a segment for `step` that stays empty until it is submitted; and then opens it afresh. */
weft_status recorder_defer(recorder *recorder, uint32_t step, weft_error *error);
weft_status recorder_reopen(recorder *recorder, const segment *late, weft_error *error);
/* Closes the labels that this pass does not share, and opens its own; "" closes them all. */
void recorder_label(recorder *recorder, const char *name);
weft_status recorder_end_batch(recorder *recorder, uint32_t batch, weft_error *error);

/* Some of a resource, and the layout that it is in. */
typedef struct region {
  gpu_resource *resource;
  part_range parts;
  VkImageLayout layout;
} region;

/* How a step planned one of its pass's views. */
const plan_use *planned_use(const plan_step *step, weft_view view, use_kind kind, bool writes);
region region_of(const recorder *recorder, weft_view view, const plan_use *planned);

static inline region region_whole(gpu_resource *resource) {
  return (region){resource, {0, resource->shape.mips, 0, resource->shape.layers}, VK_IMAGE_LAYOUT_GENERAL};
}

void record_memory_barrier(VkCommandBuffer buffer, VkPipelineStageFlags2 from_stages,
                           VkAccessFlags2 from_access, VkPipelineStageFlags2 to_stages,
                           VkAccessFlags2 to_access);
VkImageMemoryBarrier2 image_transition(const gpu_resource *image, const plan_barrier *barrier);
void record_clear(VkCommandBuffer buffer, region to);

/* Copies bytes or texels. Between images it takes every mip of `to`; else the first. */
void record_copy(VkCommandBuffer buffer, region from, region to);

/* Scales the first mip of `from` to the first of `to`. */
void record_scale(VkCommandBuffer buffer, region from, region to, weft_filter filter);

void record_transfer(const recorder *recorder, uint32_t step);
void record_host_copy(const recorder *recorder, uint32_t step, const gpu_patch *patches);
/* The first mip of an image, as copies to and from buffers see it. */
VkBufferImageCopy texel_copy(region image);
weft_status record_shading(recorder *recorder, uint32_t step, weft_error *error);
weft_status record_deal(recorder *recorder, const graph_section *section, const gpu_patch *patch,
                        weft_error *error);
weft_status record_slice(recorder *recorder, weft_error *error);
/* A deal that pulls is recorded in several buffers; `stamps` says whether this one has its start and its end.
 */
enum { STAMP_START = 1, STAMP_END = 2 };
weft_status record_step(recorder *recorder, uint32_t step, const gpu_patch *patches, int stamps,
                        weft_error *error);
weft_status record_batch(recorder *recorder, uint32_t batch, weft_error *error);

#endif
