#include "shader/worker/filter/filter.h"

/* Anything else, such as a subgroup operation or a clock, may depend on more than the thread's own work. */
static bool is_plain_capability(uint32_t capability) {
  static const SpvCapability plain[] = {SpvCapabilityShader,
                                        SpvCapabilityImageQuery,
                                        SpvCapabilityImageGatherExtended,
                                        SpvCapabilitySampledCubeArray,
                                        SpvCapabilityStorageImageExtendedFormats,
                                        SpvCapabilityFloat16,
                                        SpvCapabilityInt8,
                                        SpvCapabilityInt16,
                                        SpvCapabilityInt64};
  for (size_t i = 0; i < COUNT_OF(plain); i++)
    if (plain[i] == capability)
      return true;
  return false;
}

/* A fused shader has one workgroup shape for all its filters. */
static bool tells_of_workgroup(const instruction *global) {
  const instruction *built_in = instruction_decoration(global, SpvDecorationBuiltIn);
  if (built_in)
    return built_in->operands[1] != SpvBuiltInGlobalInvocationId;
  if (global->op == SpvOpVariable)
    return global->operands[0] == SpvStorageClassWorkgroup;
  return instruction_decoration(global, SpvDecorationSpecId) && !instruction_name(global)[0];
}

static bool is_barred(const module *module, const instruction *user) {
  for (uint32_t i = 0; i < user->count; i++)
    if (user->is_id[i] && tells_of_workgroup(module_find(module, user->operands[i])))
      return true;
  return user->op == SpvOpControlBarrier || user->op == SpvOpMemoryBarrier;
}

/* Fusion follows the reads of combined samplers of images, and names blocks one by one. After its other
 * traits, an image's type has 1 if it is sampled. */
static bool is_unfollowed(const module *module, const instruction *global) {
  if (global->op != SpvOpVariable)
    return false;
  instruction *whole = module_pointee(module, global);
  const instruction *type = module_element(module, whole);
  if (type->op == SpvOpTypeSampledImage)
    return module_find(module, type->operands[0])->operands[1] == SpvDimBuffer;
  if (type->op == SpvOpTypeImage)
    return type->operands[5] == 1 || type->operands[1] == SpvDimBuffer;
  return type->op == SpvOpTypeSampler || (type != whole && instruction_decoration(type, SpvDecorationBlock));
}

static uint32_t count_mentions(const instruction *user, uint32_t id) {
  uint32_t mentions = 0;
  for (uint32_t i = 0; i < user->count; i++)
    mentions += user->is_id[i] && user->operands[i] == id;
  return mentions;
}

bool filter_is_fusible(const module *module) {
  const instruction *target = instruction_named(module->globals, FILTER_TARGET);
  if (module->model != SpvExecutionModelGLCompute || !target ||
      !instruction_named(module->functions, FILTER_INSIDE))
    return false;
  const instruction *image = module_pointee(module, target);
  bool fusible = image->op == SpvOpTypeImage && image->operands[1] == SpvDim2D;
  FOR_EACH_INSTRUCTION(each, module->requirements)
    fusible &= each->op != SpvOpCapability || is_plain_capability(each->operands[0]);
  FOR_EACH_INSTRUCTION(global, module->globals)
    fusible &= (tells_of_workgroup(global) || !is_barred(module, global)) && !is_unfollowed(module, global);
  uint32_t target_uses = 0;
  FOR_EACH_INSTRUCTION(function, module->functions) {
    FOR_EACH_INSTRUCTION(each, function->body) {
      fusible &= !is_barred(module, each);
      target_uses += count_mentions(each, target->id);
    }
  }
  /* The one use is the wrapper's store. */
  return fusible && target_uses == 1;
}
