/* Dropping what only a module's other entry points use, so that a device need not have it. */
#include "shader/worker/foreign/foreign.h"

/* Those whose every use the validator notices, each with the extension that has no other purpose. */
static const struct {
  SpvCapability capability;
  const char *extension;
} SEPARABLE[] = {
    {SpvCapabilityGeometry, NULL},
    {SpvCapabilityTessellation, NULL},
    {SpvCapabilityInputAttachment, NULL},
    {SpvCapabilityFloat64, NULL},
    {SpvCapabilityMeshShadingEXT, "SPV_EXT_mesh_shader"},
    {SpvCapabilityRayTracingKHR, "SPV_KHR_ray_tracing"},
    {SpvCapabilityRayQueryKHR, "SPV_KHR_ray_query"},
};

static void mark(const module *module, const instruction *user, bool *marks);

static void mark_id(const module *module, uint32_t id, bool *marks) {
  if (!id || marks[id])
    return;
  marks[id] = true;
  if (module_find(module, id))
    mark(module, module_find(module, id), marks);
}

static void mark(const module *module, const instruction *user, bool *marks) {
  marks[user->id] = true;
  mark_id(module, user->type, marks);
  for (uint32_t i = 0; i < user->count; i++)
    if (user->is_id[i])
      mark_id(module, user->operands[i], marks);
}

/* What can be bound stays declared even if it is not used, since one `bind` may serve all the entry points.
 */
static bool is_bindable(const module *module, const instruction *variable) {
  uint32_t storage = variable->operands[0];
  if (storage != SpvStorageClassUniformConstant)
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant;
  const instruction *type = module_resource_type(module, variable);
  return type->op != SpvOpTypeAccelerationStructureKHR &&
         !(type->op == SpvOpTypeImage && type->operands[1] == SpvDimSubpassData);
}

static bool always_stays(const module *module, const instruction *global) {
  if (global->op == SpvOpVariable)
    return is_bindable(module, global);
  return !global->id || instruction_decoration(global, SpvDecorationSpecId) ||
         instruction_decoration(global, SpvDecorationBuiltIn);
}

/* The entry point lists its outputs, which count even if it never writes them. */
static void drop_unused(module *module) {
  bool *marks = NEW(bool, module->ids.count);
  FOR_EACH_INSTRUCTION(function, module->functions) {
    mark(module, function, marks);
    FOR_EACH_INSTRUCTION(each, function->body)
      mark(module, each, marks);
  }
  mark(module, module->entry, marks);
  FOR_EACH_INSTRUCTION(mode, module->modes)
    mark(module, mode, marks);
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (always_stays(module, global))
      mark(module, global, marks);
  instruction_list kept = {0};
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (marks[global->id])
      *APPEND(kept) = global;
  module->globals = kept;
}

static void try_without(module *module, SpvCapability capability, const char *extension) {
  instruction_list all = module->requirements;
  module_release(module, capability);
  if (extension)
    module_release_extension(module, extension);
  module_require(module, SpvCapabilityShader); /* which it may have implied */
  if (spirv_objection(module_write(module), &(spirv_layouts){0}))
    module->requirements = all;
}

void entry_isolate(module *module) {
  module_prune(module);
  drop_unused(module);
  for (size_t i = 0; i < COUNT_OF(SEPARABLE); i++)
    if (module_requires(module, SEPARABLE[i].capability))
      try_without(module, SEPARABLE[i].capability, SEPARABLE[i].extension);
}
