/* Direct3D 9 marks a vertex's place with POSITION, which every compiler for Vulkan takes for a plain varying.
 */
#include "shader/worker/hlsl/hlsl.h"

static bool has_position(const module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals)
    FOR_EACH_INSTRUCTION(note, global->notes) {
      const uint32_t *decoration = note->operands + (note->op == SpvOpMemberDecorate);
      if (!note_text(note) && decoration[0] == SpvDecorationBuiltIn && decoration[1] == SpvBuiltInPosition)
        return true;
    }
  return false;
}

void hlsl_take_old_position(module *module) {
  const instruction *old = instruction_named(module->globals, ":POSITION0");
  if (module->model != SpvExecutionModelVertex || !old || has_position(module))
    return;
  uint32_t scalar = module_type(module, SpvOpTypeFloat, LITERALS(32));
  uint32_t vector = module_type(module, SpvOpTypeVector, MIXED(2, scalar, 4));
  if (module_pointee(module, old)->id != vector)
    return;
  instruction *position = module_add_variable(module, SpvStorageClassOutput, vector);
  instruction_decorate(position, LITERALS(SpvDecorationBuiltIn, SpvBuiltInPosition));
  instruction_list code = {0};
  FOR_EACH_INSTRUCTION(each, module->main->body) {
    if (each->op == SpvOpReturn) {
      uint32_t value = module_emit(module, &code, SpvOpLoad, vector, IDS(old->id));
      module_emit(module, &code, SpvOpStore, 0, IDS(position->id, value));
    }
    *APPEND(code) = each;
  }
  module->main->body = code;
}
