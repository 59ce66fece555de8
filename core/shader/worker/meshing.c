/* What is special about the task and mesh stages: the payload between them, and outputs that are arrays with
 * an element for each vertex or primitive. */
#include "shader/worker/build.h"

#include "base/number.h"

/* A specialization constant counts as its default. */
static uint64_t array_length(const module *module, const instruction *array) {
  const instruction *length = module_find(module, array->operands[1]);
  return length->op == SpvOpConstant || length->op == SpvOpSpecConstant ? length->operands[0] : 1;
}

/* With no padding, which is the least that a device can make of it. */
static uint32_t packed_bytes(const module *module, const instruction *type) {
  uint64_t bytes = 0;
  if (type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat)
    bytes = type->operands[0] / 8;
  else if (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix)
    bytes = (uint64_t)type->operands[1] * packed_bytes(module, module_find(module, type->operands[0]));
  else if (type->op == SpvOpTypeArray)
    bytes = array_length(module, type) * packed_bytes(module, module_find(module, type->operands[0]));
  else if (type->op == SpvOpTypeStruct)
    for (uint32_t i = 0; i < type->count; i++)
      bytes += packed_bytes(module, module_find(module, type->operands[i]));
  else
    bytes = sizeof(uint32_t);
  return (uint32_t)MIN(bytes, UINT32_MAX);
}

static bool is_mentioned(const module *module, uint32_t id) {
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      for (uint32_t i = 0; i < each->count; i++)
        if (each->is_id[i] && each->operands[i] == id)
          return true;
  return false;
}

static uint32_t payload_bytes(const module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassTaskPayloadWorkgroupEXT &&
        is_mentioned(module, global->id))
      return packed_bytes(module, module_pointee(module, global));
  return 0;
}

static const instruction *find_mode(const module *module, SpvExecutionMode wanted) {
  FOR_EACH_INSTRUCTION(mode, module->modes)
    if (mode->operands[0] == wanted)
      return mode;
  return NULL;
}

static uint32_t mode_argument(const module *module, SpvExecutionMode wanted) {
  const instruction *mode = find_mode(module, wanted);
  return mode && mode->count > 1 ? mode->operands[1] : 0;
}

/* A block may have the decoration on its members. */
static bool is_per_primitive(const stage *stage, const variable *of) {
  return spvc_compiler_has_decoration(stage->reflection, of->id, SpvDecorationPerPrimitiveEXT) ||
         (spvc_type_get_num_member_types(of->type) &&
          spvc_compiler_has_member_decoration(stage->reflection, spvc_type_get_base_type_id(of->type), 0,
                                              SpvDecorationPerPrimitiveEXT));
}

/* Each output takes the type of one element, which is what the fragment stage reads. */
static weft_status read_outputs(build *build, stage *stage, const module *module) {
  program_mesh *mesh = &build->program.mesh;
  mesh->vertices = mode_argument(module, SpvExecutionModeOutputVertices);
  mesh->primitives = mode_argument(module, SpvExecutionModeOutputPrimitivesEXT);
  for (variable *each = stage->variables.items; each != END(stage->variables); each++) {
    if (each->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT)
      continue;
    const instruction *array = module_pointee(module, module_find(module, each->id));
    if (array->op != SpvOpTypeArray)
      return fail_at(build, stage, each->label, WEFT_SHADER,
                     "the mesh shader's output \"%s\" must be an array, by vertex or by primitive",
                     each->label);
    each->per_primitive = is_per_primitive(stage, each);
    each->type = spvc_compiler_get_type_handle(stage->reflection, array->operands[0]);
    *(each->per_primitive ? &mesh->primitive_vectors : &mesh->vertex_vectors) +=
        location_count(stage, each->type);
  }
  return WEFT_OK;
}

static bool ends_in_shading_rate(const instruction *type) {
  FOR_EACH_INSTRUCTION(note, type->notes)
    if (note->op == SpvOpMemberDecorate && note->operands[0] == type->count - 1 &&
        note->operands[1] == SpvDecorationBuiltIn && note->operands[2] == SpvBuiltInPrimitiveShadingRateKHR)
      return true;
  return false;
}

static void drop_last_member(instruction *type) {
  type->count--;
  instruction_list kept = {0};
  FOR_EACH_INSTRUCTION(note, type->notes)
    if ((note->op != SpvOpMemberDecorate && note->op != SpvOpMemberName) || note->operands[0] != type->count)
      *APPEND(kept) = note;
  type->notes = kept;
}

/* glslang gives gl_MeshPrimitivesEXT a shading rate whether or not the shader sets one, and so asks for a
 * feature that a device with mesh shaders may lack. */
static void drop_unset_shading_rate(stage *stage, module *module) {
  if (stage_sets(stage, SpvBuiltInPrimitiveShadingRateKHR))
    return;
  FOR_EACH_INSTRUCTION(type, module->globals) {
    if (type->op != SpvOpTypeStruct || type->count < 2 || !ends_in_shading_rate(type))
      continue;
    drop_last_member(type);
    module_release(module, SpvCapabilityFragmentShadingRateKHR);
    module_release_extension(module, "SPV_KHR_fragment_shading_rate");
    stage_set_words(stage, module_write(module)); /* not numbered yet, and so not valid */
  }
}

program_meshing *build_meshing(build *build, const stage *stage) {
  program_mesh *both = &build->program.mesh;
  return stage->which == STAGE_TASK ? &both->task : stage->which == STAGE_MESH ? &both->mesh : NULL;
}

weft_status reflect_meshing(build *build, stage *stage) {
  program_meshing *own = build_meshing(build, stage);
  if (!own)
    return WEFT_OK;
  module *module;
  TRY(stage_read(build, stage, &module));
  own->payload_bytes = payload_bytes(module);
  if (stage->which == STAGE_TASK)
    return WEFT_OK;
  if (find_mode(module, SpvExecutionModeOutputPoints) && !stage_sets(stage, SpvBuiltInPointSize))
    return fail_at(build, stage, "points", WEFT_SHADER,
                   "the mesh shader makes points, so it must set each vertex's gl_PointSize");
  drop_unset_shading_rate(stage, module);
  return read_outputs(build, stage, module);
}

static bool is_fed_per_primitive(const stage *mesh, const variable *input) {
  for (const variable *each = mesh->variables.items; each != END(mesh->variables); each++)
    if (each->resource == SPVC_RESOURCE_TYPE_STAGE_OUTPUT && each->number == input->number)
      return each->per_primitive;
  return false;
}

/* HLSL has no way to say this of an input, but Vulkan needs both stages to. */
static weft_status mark_per_primitive(build *build, stage *fragment, const variable *input) {
  module *module;
  TRY(stage_read(build, fragment, &module));
  module_require(module, SpvCapabilityMeshShadingEXT);
  module_require_extension(module, "SPV_EXT_mesh_shader");
  instruction_decorate(module_find(module, input->id), LITERALS(SpvDecorationPerPrimitiveEXT));
  module->version = MAX(module->version, SPIRV_1_4);
  stage_set_words(fragment, module_write(module));
  return WEFT_OK;
}

static weft_status match_primitives(build *build, const stage *mesh, stage *fragment) {
  for (variable *each = fragment->variables.items; each != END(fragment->variables); each++) {
    if (each->resource != SPVC_RESOURCE_TYPE_STAGE_INPUT || !each->used)
      continue;
    bool is_fed_so = is_fed_per_primitive(mesh, each), says_so = is_per_primitive(fragment, each);
    if (says_so && !is_fed_so)
      return fail_at(build, fragment, each->label, WEFT_SHADER,
                     "the input \"%s\" is perprimitiveEXT, so a mesh shader must give it for each primitive",
                     each->label);
    if (is_fed_so && !says_so)
      TRY(mark_per_primitive(build, fragment, each));
  }
  return WEFT_OK;
}

weft_status connect_meshing(build *build) {
  const program_mesh *sizes = &build->program.mesh;
  if (sizes->mesh.payload_bytes > sizes->task.payload_bytes)
    return fail_at(build, &build->stages[STAGE_MESH], "taskPayloadSharedEXT", WEFT_SHADER,
                   "the mesh shader reads a payload of %u bytes, so a task shader must give that; it gets %u",
                   sizes->mesh.payload_bytes, sizes->task.payload_bytes);
  return match_primitives(build, &build->stages[STAGE_MESH], &build->stages[STAGE_FRAGMENT]);
}
