/* Vulkan draws points only if the vertex stage writes their size, which Direct3D has no way to do. */
#include "shader/worker/foreign/foreign.h"

enum { FLOAT_ONE = 0x3f800000 };

static bool is_point_size(const uint32_t *decoration) {
  return decoration[0] == SpvDecorationBuiltIn && decoration[1] == SpvBuiltInPointSize;
}

/* A pointer to the size, if this output is it or holds it; else 0. */
static uint32_t size_in(module *module, const instruction *output, instruction_list *code, uint32_t scalar) {
  const instruction *built_in = instruction_decoration(output, SpvDecorationBuiltIn);
  if (built_in && is_point_size(built_in->operands))
    return output->id;
  FOR_EACH_INSTRUCTION(note, module_pointee(module, output)->notes)
    if (note->op == SpvOpMemberDecorate && is_point_size(note->operands + 1))
      return module_emit(module, code, SpvOpAccessChain,
                         module_pointer_type(module, SpvStorageClassOutput, scalar),
                         IDS(output->id, module_uint(module, note->operands[0])));
  return 0;
}

static void emit_store(module *module, instruction_list *code) {
  uint32_t scalar = module_type(module, SpvOpTypeFloat, LITERALS(32)), size = 0;
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (!size && global->op == SpvOpVariable && global->operands[0] == SpvStorageClassOutput)
      size = size_in(module, global, code, scalar);
  if (!size) {
    instruction *added = module_add_variable(module, SpvStorageClassOutput, scalar);
    instruction_decorate(added, LITERALS(SpvDecorationBuiltIn, SpvBuiltInPointSize));
    size = added->id;
  }
  uint32_t one = module_share(module, instruction_create(SpvOpConstant, scalar, LITERALS(FLOAT_ONE)));
  module_emit(module, code, SpvOpStore, 0, IDS(size, one));
}

void points_give_size(module *module) {
  instruction_list code = {0};
  bool is_given = false;
  FOR_EACH_INSTRUCTION(each, module->main->body) {
    if (!is_given && each->op != SpvOpLabel && each->op != SpvOpVariable) {
      emit_store(module, &code);
      is_given = true;
    }
    *APPEND(code) = each;
  }
  module->main->body = code;
}
