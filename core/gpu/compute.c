/* Compute pipelines, and the shapes of their workgroups. */
#include "gpu/needs.h"

#include <string.h>

static bool device_allows(const VkPhysicalDeviceLimits *limits, const graph_pass *pass) {
  const uint32_t *shape = pass->workgroup;
  for (int i = 0; i < 3; i++)
    if (!shape[i] || shape[i] > limits->maxComputeWorkGroupSize[i] ||
        workgroup_count(pass->size[i], shape[i]) > limits->maxComputeWorkGroupCount[i])
      return false;
  return (uint64_t)shape[0] * shape[1] * shape[2] <= limits->maxComputeWorkGroupInvocations;
}

/* A CPU's caches fetch ahead along a row, so it takes a wide image by rows. In a narrower one, too many
 * threads of a row's last group would idle. */
static bool goes_by_rows(const VkPhysicalDeviceProperties *device, const uint32_t threads[3]) {
  enum { WIDE = 640 };
  return threads[1] <= 1 || (device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && threads[0] >= WIDE);
}

/* Every device takes 128 threads a group. Starting a group takes about as long as a short filter runs, so a
 * filter has twice that where it may. A long row gets wider groups, to stay within their count. */
static void usual_shape(const VkPhysicalDeviceProperties *device, const graph_pass *pass, uint32_t shape[3]) {
  static const uint32_t row[] = {128, 1, 1}, flat[] = {16, 8, 1}, square[] = {16, 16, 1}, brick[] = {8, 4, 4};
  const VkPhysicalDeviceLimits *limits = &device->limits;
  const uint32_t *threads = pass->size;
  const uint32_t *chosen = threads[2] >= 8 ? brick : goes_by_rows(device, threads) ? row : flat;
  if (chosen == flat && pass->per_pixel && limits->maxComputeWorkGroupInvocations >= square[0] * square[1])
    chosen = square;
  memcpy(shape, chosen, sizeof row);
  if (chosen == row && workgroup_count(threads[0], *row) > limits->maxComputeWorkGroupCount[0])
    shape[0] = MIN(limits->maxComputeWorkGroupSize[0], limits->maxComputeWorkGroupInvocations);
}

void workgroup_shape(const weft_device *device, const graph_pass *pass, uint32_t shape[3]) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  const program *program = pass->program;
  if (!pass_has_free_shape(pass))
    memcpy(shape, program->local_size, sizeof program->local_size);
  else if (device_allows(limits, pass))
    memcpy(shape, pass->workgroup, sizeof pass->workgroup);
  else
    usual_shape(&device->adapter.properties, pass, shape);
  pass_specialize_shape(pass, shape);
}

static weft_status check_dispatch(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  uint32_t shape[3];
  workgroup_shape(device, pass, shape);
  if (!shape[0] || !shape[1] || !shape[2])
    return fail(error, WEFT_BAD_VALUE, pass->desc.origin,
                "pass \"%s\" has a constant that makes its workgroup empty", pass->desc.name);
  for (int i = 0; i < 3; i++)
    TRY(check_count(pass, pass->size[i], (uint64_t)limits->maxComputeWorkGroupCount[i] * shape[i],
                    "threads along one axis", error));
  return subgroups_check(device, pass, shape, error);
}

/* Only a call whose groups are a variable has any here. */
static weft_status check_groups(const weft_device *device, const graph_pass *pass, const weft_draw *dispatch,
                                weft_error *error) {
  for (int i = 0; i < 3; i++)
    TRY(check_count(pass, dispatch->groups[i], device->adapter.properties.limits.maxComputeWorkGroupCount[i],
                    "workgroups along one axis", error));
  return WEFT_OK;
}

static chosen_constants choose_shape(const weft_device *device, const graph_pass *pass) {
  chosen_constants chosen = {0};
  if (!pass->program->free_shape)
    return chosen;
  uint32_t shape[3];
  workgroup_shape(device, pass, shape);
  for (int side = 0; side < 3; side++)
    chosen.items[chosen.count++] = (graph_constant){pass->program->shape_ids[side], shape[side]};
  return chosen;
}

static VkResult create_compute(gpu_pipeline *pipeline, const weft_graph *graph, const graph_pass *pass,
                               const stage_list *stages, VkPipelineCache cache) {
  (void)graph;
  /* Whatever could be tiled has the flag: NVIDIA's cache gives a shader back as it was first compiled. */
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .flags = pipeline->flags |
                                               (pass->per_pixel ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0),
                                      .stage = stages->items[0],
                                      .layout = pipeline->layout};
  uint32_t shape[3];
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size;
  workgroup_shape(pipeline->device, pass, shape);
  subgroups_describe(pipeline->device, pass, shape, &info.stage, &subgroup_size);
  return vkCreateComputePipelines(pipeline->device->handle, cache, 1, &info, NULL, &pipeline->handle);
}

const pipeline_operations COMPUTE_PIPELINE = {
    .point = VK_PIPELINE_BIND_POINT_COMPUTE,
    .check = check_dispatch,
    .check_call = check_groups,
    .choose_constants = choose_shape,
    .create = create_compute,
};
