#include "gpu/sets.h"

#define DOING "making a descriptor set"

/* Most passes need one set, and some one for each draw. So each pool has twice the last one's, up to this. */
enum { MOST_IN_A_POOL = 256 };

_Static_assert((int)PROGRAM_MAX_ARRAY <= (int)MOST_PUSHED, "what the graph takes to be pushed, is");

static void add_size(set_layout *layout, const VkDescriptorSetLayoutBinding *binding) {
  uint32_t at = 0;
  while (at < layout->size_count && layout->sizes[at].type != binding->descriptorType)
    at++;
  layout->size_count = MAX(layout->size_count, at + 1);
  layout->sizes[at].type = binding->descriptorType;
  layout->sizes[at].descriptorCount += binding->descriptorCount;
}

VkResult set_layout_create(const weft_device *device, const VkDescriptorSetLayoutBinding *bindings,
                           uint32_t count, bool may_push, set_layout *layout) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    add_size(layout, &bindings[i]);
    total += bindings[i].descriptorCount;
  }
  layout->is_pushed = may_push && total <= MOST_PUSHED;
  VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = layout->is_pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
      .bindingCount = count,
      .pBindings = bindings};
  return vkCreateDescriptorSetLayout(device->handle, &info, NULL, &layout->handle);
}

void set_layout_destroy(const weft_device *device, const set_layout *layout) {
  vkDestroyDescriptorSetLayout(device->handle, layout->handle, NULL);
}

static VkResult create_pool(const weft_device *device, const set_layout *layout, uint32_t sets,
                            VkDescriptorPool *pool) {
  VkDescriptorPoolSize sizes[COUNT_OF(layout->sizes)];
  for (uint32_t i = 0; i < layout->size_count; i++)
    sizes[i] = (VkDescriptorPoolSize){layout->sizes[i].type, sets * layout->sizes[i].descriptorCount};
  VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = sets,
                                     .poolSizeCount = layout->size_count,
                                     .pPoolSizes = sizes};
  return vkCreateDescriptorPool(device->handle, &info, NULL, pool);
}

weft_status set_allocate(weft_device *device, const set_layout *layout, set_supply *supply, set_pools *pools,
                         arena *arena, VkDescriptorSet *set, weft_error *error) {
  if (!supply->left) {
    VkDescriptorPool *added = LIST_ADD(arena, *pools);
    if (!added)
      return fail_memory(error);
    uint32_t capacity = MIN(MAX(2 * supply->capacity, 1), MOST_IN_A_POOL);
    TRY(gpu_result(device, create_pool(device, layout, capacity, added), DOING, error));
    *supply = (set_supply){.pool = *added, .capacity = capacity, .left = capacity};
  }
  supply->left--;
  VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                      .descriptorPool = supply->pool,
                                      .descriptorSetCount = 1,
                                      .pSetLayouts = &layout->handle};
  return gpu_result(device, vkAllocateDescriptorSets(device->handle, &info, set), DOING, error);
}

void set_pools_destroy(const weft_device *device, const set_pools *pools) {
  for (uint32_t i = 0; i < pools->count; i++)
    vkDestroyDescriptorPool(device->handle, pools->items[i], NULL);
}
