/* Making a pipeline, whatever its kind: its modules, constants, layout and cache. */
#include "base/hash.h"
#include "gpu/descriptors.h"
#include "gpu/figures.h"

#include <stdlib.h>

const pipeline_operations *const PIPELINE_OPERATIONS[PIPELINE_KIND_COUNT] = {
    [PIPELINE_COMPUTE] = &COMPUTE_PIPELINE,
    [PIPELINE_GRAPHICS] = &GRAPHICS_PIPELINE,
};

uint64_t gpu_pipeline_key(const weft_device *device, const weft_graph *graph, const graph_pass *pass) {
  chosen_constants chosen = pipeline_constants(device, pass);
  return hash_bytes(graph_hash_pipeline(graph, pass), chosen.items, chosen.count * sizeof *chosen.items);
}

static VkResult create_layout(gpu_pipeline *pipeline, const graph_pass *pass) {
  VkResult result = descriptors_create_layouts(pipeline, pass);
  VkDescriptorSetLayout sets[PROGRAM_SET_COUNT];
  for (uint32_t i = 0; i < pipeline->set_count; i++)
    sets[i] = pipeline->sets[i].handle;
  VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = pipeline->set_count,
                                       .pSetLayouts = sets,
                                       .pushConstantRangeCount = pass->program->uses_pass_block,
                                       .pPushConstantRanges =
                                           &(VkPushConstantRange){pipeline->stages, 0, PUSH_BYTES}};
  return result ? result : vkCreatePipelineLayout(pipeline->device->handle, &layout, NULL, &pipeline->layout);
}

static VkResult create_stages(gpu_pipeline *pipeline, const program *program, stage_list *stages) {
  VkResult result = VK_SUCCESS;
  for (int stage = 0; stage < STAGE_COUNT && !result; stage++) {
    if (!program->stages[stage].words)
      continue;
    VkPipelineShaderStageCreateInfo *added = &stages->items[stages->count++];
    *added = (VkPipelineShaderStageCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = native_shader_stages(1u << stage),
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
  arena arena;
  VkSpecializationMapEntry *entries;
  uint32_t *values;
  VkSpecializationInfo info;
} specialization;

/* A later value for an id replaces an earlier one. */
static void set_constant(specialization *constants, graph_constant constant) {
  size_t bytes = sizeof constant.bits;
  uint32_t at = 0;
  while (at < constants->info.mapEntryCount && constants->entries[at].constantID != constant.id)
    at++;
  constants->entries[at] = (VkSpecializationMapEntry){constant.id, at * bytes, bytes};
  constants->values[at] = constant.bits;
  uint32_t count = MAX(constants->info.mapEntryCount, at + 1);
  constants->info = (VkSpecializationInfo){count, constants->entries, count * bytes, constants->values};
}

/* Gathers the pass's constants and the device's. The caller frees the arena, even on failure. */
static VkResult specialize(specialization *constants, const weft_device *device, const graph_pass *pass) {
  chosen_constants chosen = pipeline_constants(device, pass);
  uint32_t most = pass->constants.count + chosen.count;
  constants->entries = ARENA_NEW(&constants->arena, VkSpecializationMapEntry, most);
  constants->values = ARENA_NEW(&constants->arena, uint32_t, most);
  if (!constants->entries || !constants->values)
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  for (uint32_t i = 0; i < pass->constants.count; i++)
    set_constant(constants, pass->constants.items[i]);
  for (uint32_t i = 0; i < chosen.count; i++)
    set_constant(constants, chosen.items[i]);
  return VK_SUCCESS;
}

static VkResult create(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                       stage_list *stages, VkPipelineCache cache) {
  specialization constants = {0};
  VkResult result = specialize(&constants, pipeline->device, pass);
  if (!result)
    result = create_stages(pipeline, pass->program, stages);
  if (!result)
    result = create_layout(pipeline, pass);
  stage_list specialized = *stages;
  for (uint32_t i = 0; i < specialized.count; i++)
    specialized.items[i].pSpecializationInfo = constants.info.mapEntryCount ? &constants.info : NULL;
  if (!result)
    result = pipeline_operations_of(pass)->create(pipeline, graph, pass, &specialized, cache);
  arena_free(&constants.arena);
  return result;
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
  uint64_t key = HASH(gpu_pipeline_key(device, graph, pass), driver->vendorID, driver->deviceID,
                      driver->driverVersion, pipeline->flags);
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

static weft_status create_with(VkPipelineCreateFlags flags, weft_device *device, const weft_graph *graph,
                               const graph_pass *pass, gpu_pipeline **pipeline, weft_error *error) {
  *pipeline = calloc(1, sizeof **pipeline);
  if (!*pipeline)
    return fail_memory(error);
  (*pipeline)->device = device;
  (*pipeline)->flags = flags;
  (*pipeline)->point = pipeline_operations_of(pass)->point;
  stage_list stages = {0};
  weft_status status =
      gpu_result(device, create_cached(*pipeline, graph, pass, &stages), "compiling a shader", error);
  for (uint32_t i = 0; i < stages.count; i++)
    vkDestroyShaderModule(device->handle, stages.items[i].module, NULL);
  if (status != WEFT_OK)
    error_locate(error, pass->desc.origin);
  return status;
}

weft_status gpu_pipeline_create(weft_device *device, const weft_graph *graph, const graph_pass *pass,
                                gpu_pipeline **pipeline, weft_error *error) {
  return create_with(0, device, graph, pass, pipeline, error);
}

/* A driver may compile more slowly, and pass its caches by, to capture statistics. So a copy does that. */
static weft_status capture_code(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                                weft_error *error) {
  weft_device *device = pipeline->device;
  gpu_pipeline *copy;
  pipeline->code = (weft_pass_code){.registers = -1, .scratch_bytes = -1, .spills = -1, .occupancy = -1};
  weft_status status =
      create_with(VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, device, graph, pass, &copy, error);
  if (status == WEFT_OK)
    status = gpu_result(device, figures_read(device, copy->handle, &pipeline->code_arena, &pipeline->code),
                        "reading a shader's statistics", error);
  gpu_pipeline_destroy(copy);
  return status;
}

weft_status gpu_pipeline_code(const gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                              const weft_pass_code **code, weft_error *error) {
  if (device_has(pipeline->device, FEATURE_STATISTICS) && !pipeline->code.executable_count)
    TRY(capture_code((gpu_pipeline *)pipeline, graph, pass, error)); /* no frame reads what this changes */
  *code = pipeline->code.executable_count ? &pipeline->code : NULL;
  return WEFT_OK;
}

void gpu_pipeline_destroy(gpu_pipeline *pipeline) {
  if (!pipeline)
    return;
  vkDestroyPipeline(pipeline->device->handle, pipeline->handle, NULL);
  vkDestroyPipelineLayout(pipeline->device->handle, pipeline->layout, NULL);
  for (uint32_t i = 0; i < pipeline->set_count; i++)
    set_layout_destroy(pipeline->device, &pipeline->sets[i]);
  arena_free(&pipeline->code_arena);
  free(pipeline);
}
