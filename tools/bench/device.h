/* The Vulkan set-up behind the hand-written contenders. Every failure calls give_up. */
#ifndef WEFT_BENCH_DEVICE_H
#define WEFT_BENCH_DEVICE_H

#include "bench.h"

#include <vulkan/vulkan.h>

#define VK(call)                                                                                             \
  do {                                                                                                       \
    VkResult outcome = (call);                                                                               \
    if (outcome != VK_SUCCESS)                                                                               \
      give_up("VkResult %d from %s", outcome, #call);                                                        \
  } while (0)

enum { MAX_GPUS = 32 };

/* The physical device that every contender runs on. The caller owns the instance. */
typedef struct gpu {
  VkInstance instance;
  VkPhysicalDevice physical;
  uint32_t index;
  char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
  uint8_t uuid[VK_UUID_SIZE];
} gpu;

/* A negative index takes the first discrete GPU, else the best there is. */
gpu gpu_find(int index);

typedef enum lane { LANE_PASSES, LANE_UPLOAD, LANE_DOWNLOAD, LANE_COUNT } lane;

/* The copy lanes get a transfer-only queue each. With one such queue they share it, and with none, or
 * without `copy_queues`, they use the queue of the passes. */
typedef struct device {
  VkPhysicalDevice physical;
  VkDevice handle;
  VkQueue queues[LANE_COUNT];
  uint32_t families[LANE_COUNT];
} device;

device device_create(const gpu *on, bool copy_queues);

typedef struct staging {
  VkBuffer buffer;
  VkDeviceMemory memory;
  void *mapped;
} staging;

/* Coherent host memory, cached if the host is to read it. Any lane may use it. */
staging staging_create(const device *on, size_t bytes, bool host_reads);
void staging_destroy(const device *on, const staging *buffer);

typedef struct image {
  VkImage handle;
  VkDeviceMemory memory;
  VkImageView view;
} image;

/* Of the workload's size and format, for one queue family at a time. */
image image_create(const device *on, const workload *work);
void image_destroy(const device *on, const image *picture);

enum { MAX_BINDINGS = 3 };

typedef struct kernel {
  VkSampler sampler;
  VkDescriptorSetLayout set_layout;
  VkPipelineLayout layout;
  VkPipeline pipeline;
  VkDescriptorPool pool;
} kernel;

kernel kernel_create(const device *on, const shader *code);
void kernel_destroy(const device *on, const kernel *pass);

/* One of at most MAX_BINDINGS sets, which the kernel owns. Both images are in the general layout. */
VkDescriptorSet kernel_bind(const device *on, const kernel *pass, const image *from, const image *to);

#endif
