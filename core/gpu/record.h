/* Recording commands. For this room alone. */
#ifndef WEFT_GPU_RECORD_H
#define WEFT_GPU_RECORD_H

#include "gpu/pipeline.h"
#include "gpu/resource.h"

/* One of the command buffers of a batch, which is cut around its optional steps and its patched ones. */
typedef struct segment {
  VkCommandBuffer buffer;
  uint32_t step;      /* that it holds, or PLAN_NONE */
  VkCommandPool late; /* its own, if it is recorded as it is submitted */
} segment;

/* What one thread records: some batches, or a slice of one pass's draws. */
typedef struct record_job {
  arena arena;
  VkCommandPool pools[CHANNEL_COUNT];
  LIST(segment) segments;
  set_pools set_pools;
  uint32_t step;       /* of a slice */
  uint32_t first, end; /* batches, or that step's calls */
} record_job;

typedef struct recorded_batch {
  const record_job *job;
  uint32_t first, end; /* segments */
} recorded_batch;

struct gpu_commands {
  arena arena;
  weft_device *device;
  gpu_frame frame;
  LIST(record_job) jobs;  /* the slices come first */
  uint32_t *first_slices; /* for each step, from 1; 0 if it has none */
  recorded_batch *batches;
  VkCommandBufferSubmitInfo *submitted; /* room for any job's segments */
  LIST(gpu_resource *) held;
};

typedef struct recorder {
  const gpu_lanes *lanes;
  gpu_commands *commands;
  record_job *job;
  uint32_t batch_start; /* among its segments */
  const gpu_frame *frame;
  int channel;
  VkCommandBuffer buffer;    /* the open segment's, if there is one */
  const gpu_pipeline *bound; /* in that buffer */
  const char *label;         /* the pass whose labels are open in it */
  uint8_t *sampled_layouts;  /* by resource: a plan_layout in the latest step that has many uses */
} recorder;

/* With no jobs yet. */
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

weft_status record_batch(recorder *recorder, uint32_t batch, weft_error *error);

/* Records a step with its label and its times. A deal that pulls is recorded in several buffers, and `stamps`
 * says whether this one has its start and its end. Only a patched step has a `patch`. */
enum { STAMP_START = 1, STAMP_END = 2 };
weft_status record_step(recorder *recorder, uint32_t step, const gpu_patch *patch, int stamps,
                        weft_error *error);

/* ---- Regions of the frame's resources ---- */

/* For a use that is always in the general layout. */
static inline region general_region(const recorder *recorder, weft_view view) {
  gpu_resource *const *copies = view.previous ? recorder->frame->previous : recorder->frame->current;
  return (region){
      copies[view.resource.id - 1], {view.mip, view.mips, view.layer, view.layers}, VK_IMAGE_LAYOUT_GENERAL};
}

static inline VkBuffer viewed_buffer(const recorder *recorder, weft_view view) {
  return general_region(recorder, view).resource->buffer;
}

/* In the layout that the step planned for this use. */
region step_region(const recorder *recorder, const plan_step *step, weft_view view, use_kind kind,
                   bool writes);

static inline uint32_t step_index(const recorder *recorder, const plan_step *step) {
  return (uint32_t)(step - recorder->frame->plan->steps.items);
}

/* ---- Barriers ---- */

void record_memory_barrier(VkCommandBuffer buffer, VkPipelineStageFlags2 from_stages,
                           VkAccessFlags2 from_access, VkPipelineStageFlags2 to_stages,
                           VkAccessFlags2 to_access);
VkImageMemoryBarrier2 image_transition(const gpu_resource *image, const plan_barrier *barrier);

/* Those of one group of the plan. */
void record_barriers(const recorder *recorder, const plan_barrier *barriers, uint32_t count);

/* Orders a copy after the earlier ones that may write the same bytes. */
void record_copy_barrier(VkCommandBuffer buffer);

/* Shows the host what earlier copies wrote. */
void record_host_barrier(VkCommandBuffer buffer);

/* If others share a staging buffer, takes it from them, or hands it back. */
void record_handover(const recorder *recorder, const gpu_resource *staging, bool taking);

/* ---- Copies ---- */

/* Copies bytes or texels. Between images it takes every mip of `to`; else the first. */
void record_copy(VkCommandBuffer buffer, region from, region to);

/* Copies each mip of an image's region from bytes that hold one after another. */
void record_fill_mips(VkCommandBuffer buffer, const gpu_resource *from, uint64_t offset, region to);

/* These two take the first mip of each image. */
void record_scale(VkCommandBuffer buffer, region from, region to, weft_filter filter);
void record_resolve(VkCommandBuffer buffer, region from, region to);

/* The first mip of an image, as copies to and from buffers see it. */
VkBufferImageCopy texel_copy(region image);

/* ---- Passes with shaders ---- */

/* The state of recording some calls of one step. */
typedef struct shading {
  recorder *recorder;
  const plan_step *step;
  const gpu_pipeline *pipeline;
  uint64_t uniform_offset;        /* of the next block */
  const graph_list *const *lists; /* those that are bound */
  set_supply supplies[PROGRAM_SET_COUNT];
} shading;

/* Binds the step's pipeline and its WeftPass block. */
shading shading_start(recorder *recorder, const plan_step *step, uint32_t first_call);

typedef struct buffer_place {
  VkBuffer buffer;
  VkDeviceSize offset;
} buffer_place;

/* Where the host writes the numbers of a call that has variables. */
static inline buffer_place dynamic_place(const recorder *recorder, const graph_call *call) {
  const gpu_frame *frame = recorder->frame;
  return (buffer_place){frame->uniforms->buffer,
                        frame->dynamic_offset + (uint64_t)call->dynamic * GPU_DYNAMIC_BYTES};
}

/* Where the records are, of a call whose numbers are not fixed. */
static inline buffer_place records_place(const recorder *recorder, const graph_call *call) {
  const weft_draw *draw = &call->draw;
  return draw->indirect.resource.id ? (buffer_place){viewed_buffer(recorder, draw->indirect), draw->offset}
                                    : dynamic_place(recorder, call);
}

/* The command itself, for which all is bound. */
void record_draw(const recorder *recorder, const graph_pass *pass, const graph_call *call);
/* In the layout that the step planned for sampling it. */
region sampled_region(const shading *shading, weft_view view);

/* Records the job's slice of a render pass. */
weft_status record_slice(recorder *recorder, weft_error *error);

#endif
