/* The Vulkan objects behind gpu.h. For this room alone. */
#ifndef WEFT_GPU_NATIVE_H
#define WEFT_GPU_NATIVE_H

#include "gpu/gpu.h"
#include "shader/disk_cache.h"

#include <uv.h>
#include <vulkan/vulkan.h>

#define FORMAT_ONE(...) 1,
enum {
  FORMAT_COUNT = sizeof((char[]){WEFT_FORMATS(FORMAT_ONE)}),
  MOST_DESCRIPTORS = 32, /* what every device can push */
  PUSH_BYTES = 32,
};

typedef struct gpu_instance {
  VkInstance handle;
  VkDebugUtilsMessengerEXT messenger;
  PFN_vkSetDebugUtilsObjectNameEXT set_name;
  PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
  PFN_vkCmdEndDebugUtilsLabelEXT end_label;
  uv_mutex_t lock;
  char complaint[1800]; /* the first validation error not yet reported */
} gpu_instance;

weft_status instance_create(const weft_device_desc *desc, gpu_instance **instance, weft_error *error);
void instance_destroy(gpu_instance *instance);
weft_status instance_take_complaint(gpu_instance *instance, weft_error *error);

typedef struct queue_place {
  uint32_t family, index, timestamp_bits;
} queue_place;

/* A physical device, and what Weft would do with it. */
typedef struct gpu_adapter {
  VkPhysicalDevice handle;
  weft_device_info info;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  VkPhysicalDeviceFeatures features;
  VkPhysicalDeviceVulkan12Features features12;
  uint64_t max_allocation;
  uint8_t identity[2][VK_UUID_SIZE]; /* of the device and the driver */
  queue_place queues[CHANNEL_COUNT]; /* the first info.queues of them */
  uint32_t queue_of[CHANNEL_COUNT];
} gpu_adapter;

/* Sets *count to how many there are, unless it is NULL. */
weft_status adapter_find(VkInstance instance, const weft_device_desc *desc, gpu_adapter *adapter,
                         uint32_t *count, weft_error *error);

bool adapter_has_extension(const gpu_adapter *adapter, const char *name);

typedef struct gpu_queue {
  VkQueue handle;
  uv_mutex_t lock;
  queue_place place;
} gpu_queue;

struct weft_device {
  atomic_uint references;
  atomic_bool lost;
  gpu_instance *instance;
  gpu_adapter adapter;
  VkDevice handle;
  gpu_queue queues[CHANNEL_COUNT];
  uint32_t families[CHANNEL_COUNT], family_count;
  VkFormatFeatureFlags formats[FORMAT_COUNT];
  /* By filter, wrap, and comparison from 1. */
  _Atomic(VkSampler) samplers[WEFT_FILTER_NEAREST + 1][WEFT_WRAP_BORDER + 1][WEFT_COMPARE_NEVER + 2];
  /* Pools that slices of draws have used. A new pool gets its memory under a lock of the driver's. */
  _Atomic(VkCommandPool) spare_pools[64];
  PFN_vkCmdPushDescriptorSetKHR push_descriptors;
  PFN_vkWaitForPresentKHR wait_for_present;                  /* if the driver has it */
  PFN_vkGetCalibratedTimestampsEXT read_clocks;              /* likewise */
  PFN_vkSetHdrMetadataEXT set_mastering;                     /* likewise */
  PFN_vkGetMemoryFdKHR export_memory;                        /* likewise */
  PFN_vkGetMemoryHostPointerPropertiesEXT host_memory_types; /* likewise */
  _Atomic uint64_t allocated_bytes;
  disk_cache disk;
  bool presents;
  weft_level queue_levels[CHANNEL_COUNT]; /* as granted */
};

/* Turns a result into a status. `doing` ends the sentence "... while". `device` may be NULL. */
weft_status gpu_result(weft_device *device, VkResult result, const char *doing, weft_error *error);

/* Whether the device can hold this resource: else `limit` or `unsupported`, at its line. */
weft_status gpu_check_resource(const weft_device *device, const graph_resource *resource, weft_error *error);

typedef struct gpu_memory {
  VkDeviceMemory handle;
  void *mapped; /* if the host can see it */
  uint64_t bytes;
} gpu_memory;

/* The first of `types` with all of `needed`, and with all of `preferred` too if there is one. */
uint32_t memory_pick_type(const weft_device *device, uint32_t types, VkMemoryPropertyFlags needed,
                          VkMemoryPropertyFlags preferred);
weft_status memory_allocate(weft_device *device, uint32_t type, uint64_t bytes, gpu_memory *memory,
                            weft_error *error);

void memory_free(weft_device *device, const gpu_memory *memory);

/* For debuggers. `name` may be NULL. */
void name_object(const weft_device *device, VkObjectType type, uint64_t handle, const char *name);

typedef struct image_view {
  VkImageView handle;
  part_range parts;
  VkImageViewType type;
  bool target;
  struct image_view *next;
} image_view;

struct gpu_resource {
  uint32_t references;
  weft_device *device;
  graph_resource shape; /* as declared, with no pointers */
  VkImage image;
  VkBuffer buffer;
  gpu_memory memory; /* its own, if it has any */
  bool linked;       /* that memory is other devices' too */
  void *pinned;      /* the host's, which it unmaps */
  _Atomic(image_view *) views;
};

/* One with no memory yet. `access` says how it is used, and `channels` where. */
weft_status resource_create_unbound(weft_device *device, const graph_resource *declared, uint32_t access,
                                    uint32_t channels, gpu_resource **resource, VkMemoryRequirements *needs,
                                    weft_error *error);
weft_status resource_bind(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset, weft_error *error);

/* Any thread may call this and sampler_find. Only a view for a `target` has the stencil. */
weft_status resource_view(gpu_resource *image, part_range parts, VkImageViewType type, bool target,
                          VkImageView *view, weft_error *error);

/* Linear filtering falls back to nearest on a format that lacks it. */
VkFilter resource_filter(const gpu_resource *image, weft_filter filter);
weft_status sampler_find(const gpu_resource *image, const weft_bind *bind, bool shadow, VkSampler *sampler,
                         weft_error *error);

VkFormat native_format(weft_format format);
VkCompareOp native_compare(weft_compare compare);
VkImageLayout native_layout(plan_layout layout);
VkDescriptorType native_descriptor(slot_kind kind);
VkPipelineStageFlags2 native_stages(uint32_t stages);
VkAccessFlags2 native_access(uint32_t access);
VkClearValue native_clear(const graph_resource *image);
VkImageSubresourceRange native_range(const graph_resource *image, part_range parts);

struct gpu_pipeline {
  weft_device *device;
  VkPipeline handle;
  VkPipelineLayout layout;
  VkDescriptorSetLayout set_layout;
  VkShaderStageFlags stages;
  bool cached;
};

VkResult raster_create(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                       const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count,
                       VkPipelineCache cache);

/* The workgroup size of a compute pass. */
void workgroup_shape(const weft_device *device, const graph_pass *pass, uint32_t shape[3]);

static inline uint32_t workgroup_count(uint32_t threads, uint32_t shape) {
  return (uint32_t)(((uint64_t)threads + shape - 1) / shape);
}

static inline bool slot_has_descriptor(const program_slot *slot) {
  return slot->stages && slot->kind != SLOT_ATTRIBUTE;
}

void timer_stamp(gpu_timer *timer, VkCommandBuffer buffer, const gpu_queue *queue, uint32_t part, bool end);

struct gpu_lanes {
  weft_device *device;
  gpu_queue *queues[CHANNEL_COUNT];
  VkSemaphore timelines[CHANNEL_COUNT];
  VkFence pulled; /* ends each round of a deal */
};

/* A batch is a run of command buffers, cut around its optional steps and those that are recorded late. */
typedef struct segment {
  VkCommandBuffer buffer;
  uint32_t step;      /* that it holds, or PLAN_NONE */
  VkCommandPool late; /* its own, if it is recorded as it is submitted */
} segment;

/* What one thread records: some batches, or a slice of one pass's draws. */
typedef struct command_part {
  arena arena;
  VkCommandPool pools[CHANNEL_COUNT];
  LIST(segment) segments;
  uint32_t step;       /* of a slice */
  uint32_t first, end; /* batches, or that step's calls */
} command_part;

typedef struct recorded_batch {
  const command_part *part;
  uint32_t first, end; /* segments */
} recorded_batch;

struct gpu_commands {
  arena arena;
  weft_device *device;
  gpu_frame frame;
  LIST(command_part) parts; /* the slices come first */
  uint32_t *first_slices;   /* for each step, from 1; 0 if it has none */
  recorded_batch *batches;
  VkCommandBufferSubmitInfo *submitted; /* room for any part's segments */
  LIST(gpu_resource *) held;
};

#endif
