#include "gpu/needs.h"

weft_status needs_check_features(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                                 weft_error *error) {
  feature_set needed = pass_features(pass);
  feature missing = features_first_missing(&needed, &device->adapter.has);
  if (missing == FEATURE_COUNT)
    return WEFT_OK;
  weft_origin origin = pass_need_origin(graph, &pass, missing);
  const char *remedy = missing == FEATURE_READ_WITHOUT_FORMAT || missing == FEATURE_WRITE_WITHOUT_FORMAT
                           ? "give the image a format qualifier"
                           : "do without it";
  return fail(error, WEFT_UNSUPPORTED, origin,
              "pass \"%s\" needs the feature %s, which the device %s lacks; %s, or pick another device from "
              "`weft devices`",
              pass->desc.name, feature_name(missing), device->adapter.info.name, remedy);
}

static named_limit shared_limit(const gpu_adapter *adapter, program_stage stage) {
  VkShaderStageFlags native = native_shader_stages(1u << stage);
  if (native == VK_SHADER_STAGE_TASK_BIT_EXT)
    return NAMED_LIMIT(adapter->mesh, maxTaskSharedMemorySize);
  if (native == VK_SHADER_STAGE_MESH_BIT_EXT)
    return NAMED_LIMIT(adapter->mesh, maxMeshSharedMemorySize);
  return NAMED_LIMIT(adapter->properties.limits, maxComputeSharedMemorySize);
}

static weft_status check_shared(const weft_device *device, const graph_pass *pass, const term_values *values,
                                weft_error *error) {
  const program_needs *needs = &pass->program->needs;
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (needs->shared_bytes[stage])
      TRY(needs_check_limit(pass, values->of[needs->shared_bytes[stage]], "bytes of shared memory",
                            shared_limit(&device->adapter, stage), error));
  return WEFT_OK;
}

static weft_status check_workgroup(const weft_device *device, const graph_pass *pass, weft_error *error) {
  const VkPhysicalDeviceLimits *limits = &device->adapter.properties.limits;
  uint32_t shape[3];
  if (!pass->program->stages[STAGE_COMPUTE].words)
    return WEFT_OK;
  workgroup_shape(device, pass, shape);
  for (int i = 0; i < 3; i++)
    TRY(needs_check_limit(pass, shape[i], "threads along one side of a workgroup",
                          (named_limit){"maxComputeWorkGroupSize", limits->maxComputeWorkGroupSize[i]},
                          error));
  return needs_check_limit(pass, (uint64_t)shape[0] * shape[1] * shape[2], "threads in a workgroup",
                           NAMED_LIMIT(*limits, maxComputeWorkGroupInvocations), error);
}

/* Points a failure at the line that asks for the need. */
static weft_status blame(weft_status status, const weft_graph *graph, const graph_pass *pass, uint32_t need,
                         weft_error *error) {
  if (status != WEFT_OK)
    error_locate(error, pass_need_origin(graph, &pass, need));
  return status;
}

weft_status needs_check_sizes(const weft_device *device, const weft_graph *graph, const graph_pass *pass,
                              weft_error *error) {
  TRY(blame(check_workgroup(device, pass, error), graph, pass, NEED_WORKGROUP, error));
  chosen_constants chosen = pipeline_constants(device, pass);
  term_values values;
  pass_work_out_terms(pass, chosen.items, chosen.count, &values);
  TRY(blame(check_shared(device, pass, &values, error), graph, pass, NEED_SHARED_MEMORY, error));
  if (program_has_stage(pass->program, STAGE_MESH))
    TRY(mesh_check_stages(device, pass, &values, error));
  return blame(matrices_check(device, pass, &values, error), graph, pass, NEED_MATRICES, error);
}
