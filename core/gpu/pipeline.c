/* Compute and graphics pipelines, laid out from a program's reflection. */
#include "base/hash.h"
#include "gpu/native.h"

#include <stdlib.h>
#include <string.h>

static const VkShaderStageFlagBits STAGE_BITS[] = {[STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   [STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
                                                   [STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT};

static bool device_allows(const VkPhysicalDeviceLimits *limits, const graph_pass *pass) {
  const uint32_t *shape = pass->workgroup;
  for (int i = 0; i < 3; i++)
    if (!shape[i] || shape[i] > limits->maxComputeWorkGroupSize[i] ||
        workgroup_count(pass->size[i], shape[i]) > limits->maxComputeWorkGroupCount[i])
      return false;
  return (uint64_t)shape[0] * shape[1] * shape[2] <= limits->maxComputeWorkGroupInvocations;
}

/* Every device takes 128 threads a group. A long row gets wider groups, to stay within their count. */
void workgroup_shape(const weft_device *device, const graph_pass *pass, uint32_t shape[3]) {
  static const uint32_t row[] = {128, 1, 1}, tile[] = {16, 8, 1}, brick[] = {8, 4, 4};
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  const uint32_t *chosen = !pass->program->free_shape    ? pass->program->local_size
                           : device_allows(limits, pass) ? pass->workgroup
                           : pass->size[2] >= 8          ? brick
                           : pass->size[1] > 1           ? tile
                                                         : row;
  memcpy(shape, chosen, sizeof row);
  if (chosen == row && workgroup_count(pass->size[0], *row) > limits->maxComputeWorkGroupCount[0])
    shape[0] = MIN(limits->maxComputeWorkGroupSize[0], limits->maxComputeWorkGroupInvocations);
  for (uint32_t i = 0; i < 3 * pass->constants.count; i++)
    if (pass->constants.items[i / 3].id == pass->program->shape_ids[i % 3])
      shape[i % 3] = pass->constants.items[i / 3].bits;
}

uint64_t gpu_pipeline_key(const weft_device *device, const weft_graph *graph, const graph_pass *pass) {
  uint32_t shape[3] = {0};
  if (pass->type == PASS_COMPUTE)
    workgroup_shape(device, pass, shape);
  return hash_bytes(graph_hash_pipeline(graph, pass), shape, sizeof shape);
}

uint64_t gpu_block_bytes(const weft_device *device, const graph_pass *pass, const graph_call *call,
                         uint32_t slot) {
  const program_slot *block = &pass->program->slots[slot];
  if (block->kind != SLOT_UNIFORM_BLOCK || !block->stages || call->bound[slot])
    return 0;
  return round_up(round_up(block->bytes, 16),
                  device->adapter.properties.limits.minUniformBufferOffsetAlignment);
}

static VkResult create_layout(gpu_pipeline *pipeline, const program *program) {
  VkDescriptorSetLayoutBinding bindings[MOST_DESCRIPTORS];
  uint32_t count = 0;
  for (const program_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
    if (!slot_has_descriptor(slot))
      continue;
    uint32_t at = 0;
    while (at < count && bindings[at].binding != slot->binding)
      at++;
    if (at == count)
      bindings[count++] =
          (VkDescriptorSetLayoutBinding){slot->binding, native_descriptor(slot->kind), 0, 0, NULL};
    bindings[at].descriptorCount = MAX(bindings[at].descriptorCount, slot->element + 1);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
      bindings[at].stageFlags |= slot->stages & 1 << stage ? STAGE_BITS[stage] : 0;
  }
  VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                         .bindingCount = count,
                                         .pBindings = bindings};
  VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &pipeline->set_layout,
                                       .pushConstantRangeCount = program->uses_pass_block,
                                       .pPushConstantRanges =
                                           &(VkPushConstantRange){pipeline->stages, 0, PUSH_BYTES}};
  VkDevice device = pipeline->device->handle;
  VkResult result = vkCreateDescriptorSetLayout(device, &set, NULL, &pipeline->set_layout);
  return result ? result : vkCreatePipelineLayout(device, &layout, NULL, &pipeline->layout);
}

typedef struct stage_list {
  VkPipelineShaderStageCreateInfo items[STAGE_COUNT];
  uint32_t count;
} stage_list;

static VkResult create_stages(gpu_pipeline *pipeline, const program *program, stage_list *stages) {
  VkResult result = VK_SUCCESS;
  for (int stage = 0; stage < STAGE_COUNT && !result; stage++) {
    if (!program->stages[stage].words)
      continue;
    VkPipelineShaderStageCreateInfo *added = &stages->items[stages->count++];
    *added = (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = STAGE_BITS[stage],
                                               .pName = "main"};
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = program->stages[stage].count * sizeof(uint32_t),
                                       .pCode = program->stages[stage].words};
    result = vkCreateShaderModule(pipeline->device->handle, &module, NULL, &added->module);
    pipeline->stages |= added->stage;
  }
  return result;
}

typedef struct specialization {
  VkSpecializationMapEntry entries[PROGRAM_MAX_CONSTANTS + 3];
  uint32_t values[PROGRAM_MAX_CONSTANTS + 3];
  VkSpecializationInfo info;
} specialization;

static void specialize(specialization *constants, uint32_t id, uint32_t bits) {
  uint32_t at = 0;
  while (at < constants->info.mapEntryCount && constants->entries[at].constantID != id)
    at++;
  constants->entries[at] = (VkSpecializationMapEntry){id, at * sizeof bits, sizeof bits};
  constants->values[at] = bits;
  uint32_t count = MAX(constants->info.mapEntryCount, at + 1);
  constants->info = (VkSpecializationInfo){count, constants->entries, count * sizeof bits, constants->values};
}

static VkResult create(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                       stage_list *stages, VkPipelineCache cache) {
  specialization constants = {0};
  uint32_t shape[3];
  for (uint32_t i = 0; i < pass->constants.count; i++)
    specialize(&constants, pass->constants.items[i].id, pass->constants.items[i].bits);
  for (uint32_t i = 0; pass->program->free_shape && i < 3; i++) {
    workgroup_shape(pipeline->device, pass, shape);
    specialize(&constants, pass->program->shape_ids[i], shape[i]);
  }
  VkResult result = create_stages(pipeline, pass->program, stages);
  if (!result)
    result = create_layout(pipeline, pass->program);
  if (result)
    return result;
  for (uint32_t i = 0; i < stages->count; i++)
    stages->items[i].pSpecializationInfo = constants.info.mapEntryCount ? &constants.info : NULL;
  if (pass->type == PASS_RENDER)
    return raster_create(pipeline, graph, pass, stages->items, stages->count, cache);
  /* Whatever could be tiled has the flag: NVIDIA's cache gives a shader back as it was first compiled. */
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .flags = pass->per_pixel ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0,
                                      .stage = stages->items[0],
                                      .layout = pipeline->layout};
  return vkCreateComputePipelines(pipeline->device->handle, cache, 1, &info, NULL, &pipeline->handle);
}

static void save_cache(weft_device *device, VkPipelineCache cache, uint64_t key) {
  size_t bytes = 0;
  void *data = vkGetPipelineCacheData(device->handle, cache, &bytes, NULL) || !bytes ? NULL : malloc(bytes);
  if (data && vkGetPipelineCacheData(device->handle, cache, &bytes, data) == VK_SUCCESS)
    disk_cache_add(&device->disk, key, data, bytes);
  free(data);
}

/* Each pipeline has a driver's cache of its own, so that processes never have to merge theirs. */
static VkResult create_cached(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                              stage_list *stages) {
  weft_device *device = pipeline->device;
  const VkPhysicalDeviceProperties *driver = &device->adapter.properties;
  uint64_t key =
      HASH(gpu_pipeline_key(device, graph, pass), driver->vendorID, driver->deviceID, driver->driverVersion);
  key = hash_bytes(key, driver->pipelineCacheUUID, VK_UUID_SIZE);
  size_t bytes;
  void *saved = disk_cache_find(&device->disk, key, &bytes);
  VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                    .initialDataSize = saved ? bytes : 0,
                                    .pInitialData = saved};
  VkPipelineCache cache = VK_NULL_HANDLE;
  VkResult result = vkCreatePipelineCache(device->handle, &info, NULL, &cache);
  if (!result)
    result = create(pipeline, graph, pass, stages, cache);
  pipeline->cached = saved;
  if (!result && !saved)
    save_cache(device, cache, key);
  vkDestroyPipelineCache(device->handle, cache, NULL);
  free(saved);
  return result;
}

bool gpu_pipeline_was_cached(const gpu_pipeline *pipeline) {
  return pipeline->cached;
}

weft_status gpu_pipeline_create(weft_device *device, const weft_graph *graph, const graph_pass *pass,
                                gpu_pipeline **pipeline, weft_error *error) {
  *pipeline = calloc(1, sizeof **pipeline);
  if (!*pipeline)
    return fail_memory(error);
  (*pipeline)->device = device;
  stage_list stages = {0};
  weft_status status =
      gpu_result(device, create_cached(*pipeline, graph, pass, &stages), "compiling a shader", error);
  for (uint32_t i = 0; i < stages.count; i++)
    vkDestroyShaderModule(device->handle, stages.items[i].module, NULL);
  if (status != WEFT_OK)
    error_locate(error, pass->desc.origin);
  return status;
}

void gpu_pipeline_destroy(gpu_pipeline *pipeline) {
  if (!pipeline)
    return;
  vkDestroyPipeline(pipeline->device->handle, pipeline->handle, NULL);
  vkDestroyPipelineLayout(pipeline->device->handle, pipeline->layout, NULL);
  vkDestroyDescriptorSetLayout(pipeline->device->handle, pipeline->set_layout, NULL);
  free(pipeline);
}
