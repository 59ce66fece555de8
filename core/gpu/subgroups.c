/* The size of a compute pass's subgroups. */
#include "gpu/needs.h"

#include <stdio.h>

static bool can_be_told(const gpu_adapter *adapter) {
  return adapter->properties13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
}

/* A device that cannot be told a size still has one, if it has no other. */
uint32_t subgroup_sizes(const gpu_adapter *adapter) {
  uint32_t least = adapter->properties13.minSubgroupSize, most = adapter->properties13.maxSubgroupSize;
  return can_be_told(adapter) || least == most ? 2 * most - least : 0;
}

/* Every thread of a subgroup holds a part of a cooperative matrix. */
static bool must_be_full(const graph_pass *pass) {
  return pass->program->needs.matrix_group_count;
}

/* 0 leaves it to the driver. Subgroups are full only if they divide a row of the workgroup, so a pass that
 * must have them so gets the largest size that does. */
static uint32_t size_for(const gpu_adapter *adapter, const graph_pass *pass, const uint32_t shape[3]) {
  if (pass->subgroup_size || !must_be_full(pass))
    return pass->subgroup_size;
  uint32_t size = adapter->properties11.subgroupSize;
  while (shape[0] % size && subgroup_sizes(adapter) & size / 2)
    size /= 2;
  return size;
}

static weft_status refuse_size(const gpu_adapter *adapter, const graph_pass *pass, weft_error *error) {
  char sizes[256] = "no fixed size";
  int length = 0;
  for (uint32_t rest = subgroup_sizes(adapter); rest; rest &= rest - 1)
    length +=
        snprintf(sizes + length, sizeof sizes - (size_t)length, "%s%u", length ? " or " : "", rest & -rest);
  return fail(
      error, WEFT_UNSUPPORTED, pass->desc.origin,
      "pass \"%s\" has a subgroup_size of %u, but the subgroups of the device %s have %s; change it, or "
      "pick another device from `weft devices`",
      pass->desc.name, pass->subgroup_size, adapter->info.name, sizes);
}

weft_status subgroups_check(const weft_device *device, const graph_pass *pass, const uint32_t shape[3],
                            weft_error *error) {
  const gpu_adapter *adapter = &device->adapter;
  uint32_t size = size_for(adapter, pass, shape), threads = shape[0] * shape[1] * shape[2];
  if (!size)
    return WEFT_OK;
  if (pass->subgroup_size & ~subgroup_sizes(adapter))
    return refuse_size(adapter, pass, error);
  if (must_be_full(pass) && shape[0] % size)
    return fail(error, WEFT_UNSUPPORTED, pass->desc.origin,
                "pass \"%s\" has cooperative matrices, which need full subgroups; on this device make its "
                "local_size_x a multiple of %u",
                pass->desc.name, size);
  uint32_t most = adapter->properties13.maxComputeWorkgroupSubgroups;
  if (can_be_told(adapter) && threads > (uint64_t)most * size)
    return fail(
        error, WEFT_UNSUPPORTED, pass->desc.origin,
        "pass \"%s\" has %u threads in subgroups of %u, but this device's maxComputeWorkgroupSubgroups "
        "is %u; use a smaller workgroup",
        pass->desc.name, threads, size, most);
  return WEFT_OK;
}

void subgroups_describe(const weft_device *device, const graph_pass *pass, const uint32_t shape[3],
                        VkPipelineShaderStageCreateInfo *stage,
                        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *size) {
  *size = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = size_for(&device->adapter, pass, shape)};
  if (!size->requiredSubgroupSize)
    return;
  if (can_be_told(&device->adapter))
    stage->pNext = size;
  if (shape[0] % size->requiredSubgroupSize == 0)
    stage->flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}
