/* Pipelines, and the operations of their kinds. For this room alone. */
#ifndef WEFT_GPU_PIPELINE_H
#define WEFT_GPU_PIPELINE_H

#include "gpu/sets.h"

enum {
  PUSH_BYTES = 32, /* of the WeftPass block */
  MOST_ATTRIBUTES = 32,
  MOST_VIEWS = 32, /* the bits of a view mask */
};

struct gpu_pipeline {
  weft_device *device;
  VkPipeline handle;
  VkPipelineBindPoint point;
  VkPipelineLayout layout;
  set_layout sets[PROGRAM_SET_COUNT];
  uint32_t set_count;
  VkShaderStageFlags stages;
  VkPipelineCreateFlags flags; /* that its kind adds to */
  bool cached;
  weft_pass_code code; /* it has no executables until it is asked for */
  arena code_arena;
};

/* The shader modules of a pipeline that is being made, in the order of their stages. */
typedef struct stage_list {
  VkPipelineShaderStageCreateInfo items[STAGE_COUNT];
  uint32_t count;
} stage_list;

/* Specialization constants that Weft chooses for a device. */
typedef struct chosen_constants {
  graph_constant items[3];
  uint32_t count;
} chosen_constants;

typedef struct pipeline_operations {
  VkPipelineBindPoint point;
  /* Whether the device can run the pass, apart from its resources and descriptors. */
  weft_status (*check)(const weft_device *device, const graph_pass *pass, weft_error *error);
  /* Whether it can make one of the pass's calls. May be NULL. */
  weft_status (*check_call)(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                            weft_error *error);
  /* May be NULL. */
  chosen_constants (*choose_constants)(const weft_device *device, const graph_pass *pass);
  /* Sets the handle of a pipeline that has its layout. */
  VkResult (*create)(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                     const stage_list *stages, VkPipelineCache cache);
} pipeline_operations;

extern const pipeline_operations COMPUTE_PIPELINE, GRAPHICS_PIPELINE;
extern const pipeline_operations *const PIPELINE_OPERATIONS[PIPELINE_KIND_COUNT];

/* For a pass that has a shader. */
static inline const pipeline_operations *pipeline_operations_of(const graph_pass *pass) {
  return PIPELINE_OPERATIONS[pass_traits_of(pass)->pipeline];
}

static inline chosen_constants pipeline_constants(const weft_device *device, const graph_pass *pass) {
  const pipeline_operations *operations = pipeline_operations_of(pass);
  return operations->choose_constants ? operations->choose_constants(device, pass) : (chosen_constants){0};
}

/* Fails with `limit`, at the pass's line, if it has more of something than the device allows. */
static inline weft_status check_count(const graph_pass *pass, uint64_t count, uint64_t most, const char *what,
                                      weft_error *error) {
  if (count <= most)
    return WEFT_OK;
  return fail(error, WEFT_LIMIT, pass->desc.origin, "pass \"%s\" has %llu %s, but this device allows %llu",
              pass->desc.name, (unsigned long long)count, what, (unsigned long long)most);
}

/* The workgroup size of a compute pass. */
void workgroup_shape(const weft_device *device, const graph_pass *pass, uint32_t shape[3]);

static inline uint32_t workgroup_count(uint32_t threads, uint32_t shape) {
  return (uint32_t)(((uint64_t)threads + shape - 1) / shape);
}

/* Whether a slot is a vertex input that is used. Each of those has a buffer, numbered in slot order. */
static inline bool slot_takes_vertices(const program_slot *slot) {
  return slot->stages && slot->kind == SLOT_ATTRIBUTE;
}

/* The formats and samples of a render pass's targets. */
typedef struct target_formats {
  VkFormat colors[PROGRAM_MAX_OUTPUTS];
  uint32_t color_count;
  VkFormat depth, stencil;
  VkSampleCountFlagBits samples;
  uint32_t view_mask;
} target_formats;

target_formats raster_formats(const weft_graph *graph, const graph_pass *pass);

static inline uint32_t pass_view_mask(const graph_pass *pass) {
  return (uint32_t)((UINT64_C(1) << pass_view_count(pass)) - 1);
}

/* For a draw of a mesh shader. */
weft_status mesh_check_draw(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                            weft_error *error);

/* The checks of GRAPHICS_PIPELINE. */
weft_status raster_check_pass(const weft_device *device, const graph_pass *pass, weft_error *error);
weft_status raster_check_draw(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                              weft_error *error);

#endif
