/* The Vulkan objects behind gpu.h. For this room alone. */
#ifndef WEFT_GPU_NATIVE_H
#define WEFT_GPU_NATIVE_H

#include "gpu/features.h"
#include "gpu/gpu.h"
#include "gpu/pinned.h"
#include "shader/disk_cache.h"

#include <uv.h>
#include <vulkan/vulkan.h>

#define FORMAT_ONE(...) 1,
enum { FORMAT_COUNT = sizeof((char[]){WEFT_FORMATS(FORMAT_ONE)}) };

typedef struct gpu_instance {
  VkInstance handle;
  uint32_t layer_version; /* 0 without validation */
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
  uint32_t index;
  weft_device_info info;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceMemoryProperties memory;
  VkPhysicalDeviceVulkan11Properties properties11;
  VkPhysicalDeviceVulkan12Properties properties12;
  VkPhysicalDeviceVulkan13Properties properties13;
  VkPhysicalDeviceMeshShaderPropertiesEXT mesh;                 /* zero without mesh shaders */
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV multiprocessors; /* zero but on NVIDIA's */
  feature_groups features;
  feature_set has;
  uint64_t max_allocation;
  uint8_t identity[2][VK_UUID_SIZE]; /* of the device and the driver */
  queue_place queues[CHANNEL_COUNT]; /* the first info.queues of them */
  uint32_t queue_of[CHANNEL_COUNT];
} gpu_adapter;

/* Sets *count to how many there are, unless it is NULL. */
weft_status adapter_find(const gpu_instance *instance, const weft_device_desc *desc, gpu_adapter *adapter,
                         uint32_t *count, weft_error *error);

/* The caller frees them. */
VkExtensionProperties *adapter_extensions(const gpu_adapter *adapter, uint32_t *count);
bool adapter_has_extension(const gpu_adapter *adapter, const char *name);

typedef struct gpu_queue {
  VkQueue handle;
  uv_mutex_t lock;
  queue_place place;
} gpu_queue;

typedef struct gpu_sampler gpu_sampler;
void samplers_destroy(weft_device *device);

typedef struct gpu_slab gpu_slab;

struct weft_device {
  atomic_uint references;
  atomic_bool lost;
  gpu_instance *instance;
  gpu_adapter adapter;
  VkDevice handle;
  gpu_queue queues[CHANNEL_COUNT];
  uint32_t families[CHANNEL_COUNT], family_count;
  VkFormatFeatureFlags formats[FORMAT_COUNT];
  _Atomic(gpu_sampler *) samplers; /* a list that threads add to without a lock */
  _Atomic(gpu_resource *) zeros;   /* see gpu/zeros.h */
  /* Pools that slices of draws have used. A new pool gets its memory under a lock of the driver's. */
  _Atomic(VkCommandPool) spare_pools[64];
  PFN_vkCmdPushDescriptorSetKHR push_descriptors;
  PFN_vkWaitForPresentKHR wait_for_present;                  /* if the driver has it */
  PFN_vkGetCalibratedTimestampsEXT read_clocks;              /* likewise */
  PFN_vkSetHdrMetadataEXT set_mastering;                     /* likewise */
  PFN_vkGetMemoryFdKHR export_memory;                        /* likewise */
  PFN_vkGetMemoryHostPointerPropertiesEXT host_memory_types; /* likewise */
  PFN_vkCmdDrawMeshTasksEXT draw_groups;                     /* likewise, as are the next two */
  PFN_vkCmdDrawMeshTasksIndirectEXT draw_groups_indirect;
  PFN_vkCmdDrawMeshTasksIndirectCountEXT draw_groups_counted;
  PFN_vkGetPipelineExecutablePropertiesKHR list_executables; /* with FEATURE_STATISTICS */
  PFN_vkGetPipelineExecutableStatisticsKHR list_statistics;  /* likewise */
  _Atomic uint64_t allocated_bytes;
  atomic_uint allocation_count;
  uv_mutex_t slab_lock;
  gpu_slab *open_slabs[VK_MAX_MEMORY_TYPES][2]; /* being filled, with buffers and with images */
  disk_cache disk;
  bool presents;
  weft_level queue_levels[CHANNEL_COUNT]; /* as granted */
};

static inline bool device_has(const weft_device *device, feature which) {
  return features_have(&device->adapter.has, which);
}

/* Turns a result into a status. `doing` ends the sentence "... while". `device` may be NULL. */
weft_status gpu_result(weft_device *device, VkResult result, const char *doing, weft_error *error);
weft_status gpu_fail_lost(const weft_device *device, weft_error *error);

typedef struct gpu_memory {
  VkDeviceMemory handle;
  void *mapped;          /* if the host can see it */
  uint64_t bytes;        /* that count as allocated */
  gpu_allocation shared; /* zero unless others use it too */
  pinned_memory pinned;  /* the host's memory behind it, if it owns any */
  gpu_slab *slab;        /* that `handle` belongs to, if any */
} gpu_memory;

/* The first of `types` with all of `needed`, and with all of `preferred` too if there is one. */
uint32_t memory_pick_type(const weft_device *device, uint32_t types, VkMemoryPropertyFlags needed,
                          VkMemoryPropertyFlags preferred);
weft_status memory_allocate(weft_device *device, uint32_t type, uint64_t bytes, gpu_memory *memory,
                            weft_error *error);

void memory_free(weft_device *device, const gpu_memory *memory);

/* For debuggers. `name` may be NULL. */
void name_object(const weft_device *device, VkObjectType type, uint64_t handle, const char *name);

VkFormat native_format(weft_format format);
VkCompareOp native_compare(weft_compare compare);
VkImageLayout native_layout(plan_layout layout, weft_format format);
VkShaderStageFlags native_shader_stages(stage_mask stages);
VkPipelineStageFlags2 native_stages(sync_mask stages);
VkAccessFlags2 native_access(sync_mask access);
VkClearValue native_clear(const graph_resource *image);
VkImageSubresourceRange native_range(const graph_resource *image, part_range parts);

void timer_stamp(gpu_timer *timer, VkCommandBuffer buffer, const gpu_queue *queue, uint32_t interval,
                 bool end);

struct gpu_lanes {
  weft_device *device;
  gpu_queue *queues[CHANNEL_COUNT];
  VkSemaphore timelines[CHANNEL_COUNT];
  VkFence pulled; /* ends each round of a deal */
};

#endif
