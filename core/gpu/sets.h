/* The layouts of descriptor sets, and the pools from which sets come. For this room alone. */
#ifndef WEFT_GPU_SETS_H
#define WEFT_GPU_SETS_H

#include "gpu/native.h"

enum { MOST_PUSHED = 32 }; /* what every device can push */

typedef struct set_layout {
  VkDescriptorSetLayout handle;
  bool is_pushed;
  VkDescriptorPoolSize sizes[SLOT_KIND_COUNT + 1]; /* what one set takes of each type that it has */
  uint32_t size_count;
} set_layout;

/* It is pushed if it may be, and has few enough descriptors. The caller destroys it even on failure. */
VkResult set_layout_create(const weft_device *device, const VkDescriptorSetLayoutBinding *bindings,
                           uint32_t count, bool may_push, set_layout *layout);
void set_layout_destroy(const weft_device *device, const set_layout *layout);

/* All the pools of one thread's recording. They live as long as its commands. */
typedef LIST(VkDescriptorPool) set_pools;

/* Where the next sets of one layout come from. Zero is a supply that has given none. */
typedef struct set_supply {
  VkDescriptorPool pool;
  uint32_t capacity, left;
} set_supply;

/* A new pool, if it takes one, is added to `pools`, which lies in `arena`. */
weft_status set_allocate(weft_device *device, const set_layout *layout, set_supply *supply, set_pools *pools,
                         arena *arena, VkDescriptorSet *set, weft_error *error);
void set_pools_destroy(const weft_device *device, const set_pools *pools);

#endif
