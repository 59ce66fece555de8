/* Whether a device's limits allow a pass's task and mesh shaders, and the workgroups of its draws. */
#include "gpu/needs.h"

enum { VECTOR_COMPONENTS = 4, VECTOR_BYTES = 16 };

typedef VkPhysicalDeviceMeshShaderPropertiesEXT mesh_limits;

typedef struct stage_limits {
  const char *sides_name;
  const uint32_t *sides;
  named_limit threads, payload_and_shared;
} stage_limits;

static weft_status check_stage(const graph_pass *pass, const program_meshing *stage, uint32_t shared_bytes,
                               stage_limits limits, weft_error *error) {
  uint32_t shape[3];
  pass_meshing_shape(pass, stage, shape);
  if (!shape[0] || !shape[1] || !shape[2])
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "pass \"%s\" has a constant that makes a workgroup empty",
                pass->desc.name);
  for (int i = 0; i < 3; i++)
    TRY(needs_check_limit(pass, shape[i], "threads along one side of a workgroup",
                          (named_limit){limits.sides_name, limits.sides[i]}, error));
  TRY(needs_check_limit(pass, (uint64_t)shape[0] * shape[1] * shape[2], "threads in a workgroup",
                        limits.threads, error));
  return needs_check_limit(pass, (uint64_t)stage->payload_bytes + shared_bytes,
                           "bytes of payload and shared memory", limits.payload_and_shared, error);
}

static weft_status check_task(const mesh_limits *limits, const graph_pass *pass, uint32_t shared_bytes,
                              weft_error *error) {
  const program_meshing *task = &pass->program->mesh.task;
  TRY(needs_check_limit(pass, task->payload_bytes, "bytes of payload",
                        NAMED_LIMIT(*limits, maxTaskPayloadSize), error));
  stage_limits own = {"maxTaskWorkGroupSize", limits->maxTaskWorkGroupSize,
                      NAMED_LIMIT(*limits, maxTaskWorkGroupInvocations),
                      NAMED_LIMIT(*limits, maxTaskPayloadAndSharedMemorySize)};
  return check_stage(pass, task, shared_bytes, own, error);
}

/* As "Mesh Shader Output" in the Vulkan specification reckons it. Each vertex also has its position. */
static uint64_t output_bytes(const mesh_limits *limits, const program_mesh *mesh) {
  uint64_t vertices = round_up(mesh->vertices, MAX(limits->meshOutputPerVertexGranularity, 1));
  uint64_t primitives = round_up(mesh->primitives, MAX(limits->meshOutputPerPrimitiveGranularity, 1));
  return (vertices * (mesh->vertex_vectors + 1) + primitives * mesh->primitive_vectors) * VECTOR_BYTES;
}

static weft_status check_outputs(const mesh_limits *limits, const graph_pass *pass, weft_error *error) {
  const program_mesh *mesh = &pass->program->mesh;
  uint64_t bytes = output_bytes(limits, mesh);
  uint64_t vectors = (uint64_t)mesh->vertex_vectors + mesh->primitive_vectors + 1;
  const struct {
    uint64_t count;
    const char *what;
    named_limit limit;
  } needs[] = {
      {mesh->vertices, "vertices from a workgroup", NAMED_LIMIT(*limits, maxMeshOutputVertices)},
      {mesh->primitives, "primitives from a workgroup", NAMED_LIMIT(*limits, maxMeshOutputPrimitives)},
      {vectors * VECTOR_COMPONENTS, "components of output", NAMED_LIMIT(*limits, maxMeshOutputComponents)},
      {bytes, "bytes of output", NAMED_LIMIT(*limits, maxMeshOutputMemorySize)},
      {bytes + mesh->mesh.payload_bytes, "bytes of payload and output",
       NAMED_LIMIT(*limits, maxMeshPayloadAndOutputMemorySize)},
      {pass->program->raster.writes_layer ? pass->size[2] : 0, "layers",
       NAMED_LIMIT(*limits, maxMeshOutputLayers)},
      {pass_view_count(pass), "views", NAMED_LIMIT(*limits, maxMeshMultiviewViewCount)}};
  for (size_t i = 0; i < COUNT_OF(needs); i++)
    TRY(needs_check_limit(pass, needs[i].count, needs[i].what, needs[i].limit, error));
  return WEFT_OK;
}

static weft_status check_stages(const mesh_limits *limits, const graph_pass *pass, const term_values *values,
                                weft_error *error) {
  const program *program = pass->program;
  if (program_has_stage(program, STAGE_TASK))
    TRY(check_task(limits, pass, values->of[program->needs.shared_bytes[STAGE_TASK]], error));
  stage_limits own = {"maxMeshWorkGroupSize", limits->maxMeshWorkGroupSize,
                      NAMED_LIMIT(*limits, maxMeshWorkGroupInvocations),
                      NAMED_LIMIT(*limits, maxMeshPayloadAndSharedMemorySize)};
  TRY(check_stage(pass, &program->mesh.mesh, values->of[program->needs.shared_bytes[STAGE_MESH]], own,
                  error));
  return check_outputs(limits, pass, error);
}

weft_status mesh_check_stages(const weft_device *device, const graph_pass *pass, const term_values *values,
                              weft_error *error) {
  weft_status status = check_stages(&device->adapter.mesh, pass, values, error);
  if (status != WEFT_OK)
    error_locate(error, pass->desc.origin);
  return status;
}

weft_status mesh_check_draw(const weft_device *device, const graph_pass *pass, const weft_draw *draw,
                            weft_error *error) {
  const mesh_limits *limits = &device->adapter.mesh;
  bool has_task = program_has_stage(pass->program, STAGE_TASK);
  const uint32_t *sides = has_task ? limits->maxTaskWorkGroupCount : limits->maxMeshWorkGroupCount;
  uint32_t most = has_task ? limits->maxTaskWorkGroupTotalCount : limits->maxMeshWorkGroupTotalCount;
  for (int i = 0; i < 3; i++)
    TRY(check_count(pass, draw->groups[i], sides[i], "workgroups along one axis of a draw", error));
  uint64_t plane = MIN((uint64_t)draw->groups[0] * draw->groups[1], UINT32_MAX);
  return check_count(pass, plane * draw->groups[2], most, "workgroups in one draw", error);
}
