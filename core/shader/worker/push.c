/* A frame's commands are recorded once, and its numbers are written to memory. So a shader's own push
 * constants become a uniform block with the same layout, and WeftPass alone is pushed. */
#include "shader/worker/build.h"

#include <string.h>

static const SpvCapability NARROW_TYPES[][2] = {
    {SpvCapabilityStoragePushConstant16, SpvCapabilityUniformAndStorageBuffer16BitAccess},
    {SpvCapabilityStoragePushConstant8, SpvCapabilityUniformAndStorageBuffer8BitAccess},
};

static bool is_own_block(const module *module, const instruction *global) {
  return global->op == SpvOpVariable && global->operands[0] == SpvStorageClassPushConstant &&
         strcmp(instruction_name(module_pointee(module, global)), PASS_BLOCK_NAME) != 0;
}

bool move_push_constants(module *module) {
  uint32_t *types = NULL;
  FOR_EACH_INSTRUCTION(global, module->globals) {
    if (!is_own_block(module, global))
      continue;
    types = types ? types : NEW(uint32_t, module->ids.count);
    types[global->id] =
        module_pointer_type(module, SpvStorageClassUniform, module_pointee(module, global)->id);
  }
  if (!types)
    return false;
  module_retype(module, types);
  for (size_t i = 0; i < COUNT_OF(NARROW_TYPES); i++)
    if (module_requires(module, NARROW_TYPES[i][0])) {
      module_release(module, NARROW_TYPES[i][0]);
      module_require(module, NARROW_TYPES[i][1]);
    }
  return true;
}
