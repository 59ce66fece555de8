/* Resources on a device, and the operations of their kinds. For this room alone. */
#ifndef WEFT_GPU_RESOURCE_H
#define WEFT_GPU_RESOURCE_H

#include "gpu/native.h"

typedef struct image_view {
  VkImageView handle;
  part_range parts;
  VkImageViewType type;
  bool target;
  _Atomic(struct image_view *) branches[2]; /* a search takes one for each bit of a view's hash */
} image_view;

typedef struct texel_view {
  VkBufferView handle;
  weft_format format;
  struct texel_view *next;
} texel_view;

struct gpu_resource {
  uint32_t references;
  weft_device *device;
  graph_resource shape; /* as declared, with no pointers */
  gpu_memory memory;    /* its own, if it has any */
  union {
    struct { /* FORM_TEXELS */
      VkImage image;
      _Atomic(image_view *) views; /* a tree that threads add to without a lock */
    };
    struct { /* FORM_LINEAR */
      VkBuffer buffer;
      _Atomic(texel_view *) texel_views; /* a list that threads add to without a lock */
    };
  };
};

/* Some of a resource, and the layout that it is in. */
typedef struct region {
  gpu_resource *resource;
  part_range parts;
  VkImageLayout layout;
} region;

static inline region region_whole(gpu_resource *resource) {
  return (region){resource, resource_parts(&resource->shape), VK_IMAGE_LAYOUT_GENERAL};
}

/* What a new resource is for. */
typedef struct resource_purpose {
  const char *name; /* for debuggers; may be NULL */
  sync_mask access;
  VkSharingMode sharing; /* between the device's queue families */
} resource_purpose;

typedef struct resource_operations {
  /* Whether the device can hold it, and can let a pass use it so: else `limit` or `unsupported`. The first
   * may be NULL. */
  weft_status (*check)(const weft_device *device, const graph_resource *declared, weft_error *error);
  weft_status (*check_use)(const weft_device *device, const graph_resource *declared, const graph_pass *pass,
                           const graph_use *use, weft_error *error);
  /* Makes the Vulkan object for the resource's shape, with no memory yet. */
  VkResult (*create)(gpu_resource *resource, resource_purpose purpose, VkMemoryRequirements *needs);
  VkResult (*bind)(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset);
  /* Takes one whose `create` failed. */
  void (*destroy)(gpu_resource *resource);
  /* Records a write of its clear value. */
  void (*clear)(VkCommandBuffer buffer, region to);
} resource_operations;

extern const resource_operations IMAGE_OPERATIONS, BUFFER_OPERATIONS;
extern const resource_operations *const RESOURCE_OPERATIONS[RESOURCE_KIND_COUNT];

static inline const resource_operations *resource_operations_of(const graph_resource *resource) {
  return RESOURCE_OPERATIONS[resource->kind];
}

/* Whether the device can hold this resource: else `limit` or `unsupported`, at its line. */
weft_status gpu_check_resource(const weft_device *device, const graph_resource *resource, weft_error *error);

/* One with no memory yet. `access` says how it is used, and `channels` where. */
weft_status resource_create_unbound(weft_device *device, const graph_resource *declared, sync_mask access,
                                    uint32_t channels, gpu_resource **resource, VkMemoryRequirements *needs,
                                    weft_error *error);
weft_status resource_bind(gpu_resource *resource, VkDeviceMemory memory, uint64_t offset, weft_error *error);

/* Any thread may call this and sampler_find. Only a view for a `target` has the stencil. */
weft_status resource_view(gpu_resource *image, part_range parts, VkImageViewType type, bool target,
                          VkImageView *view, weft_error *error);

/* All of a buffer, as texels. Any thread may call it. */
weft_status resource_texel_view(gpu_resource *buffer, weft_format format, VkBufferView *view,
                                weft_error *error);
void texel_views_destroy(gpu_resource *buffer);

/* Linear filtering falls back to nearest on a format that lacks it. `filters` says that the image's has it.
 */
bool format_filters(const weft_device *device, weft_format format);
VkFilter resource_filter(const gpu_resource *image, weft_filter filter);
weft_status sampler_find(weft_device *device, const weft_bind *bind, bool shadow, bool filters,
                         VkSampler *sampler, weft_error *error);

#endif
