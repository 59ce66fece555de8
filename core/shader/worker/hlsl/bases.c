/* SV_VertexID and SV_InstanceID count from 0 in every draw, while glslang gives them Vulkan's indexes, which
 * count from the draw's first vertex and instance. */
#include "shader/worker/hlsl/hlsl.h"

/* The input that holds what this one counts from, which is added if it is missing; NULL if there is none. */
static const instruction *base_of(module *module, const instruction *input) {
  const instruction *note = instruction_decoration(input, SpvDecorationBuiltIn);
  if (!note || (note->operands[1] != SpvBuiltInVertexIndex && note->operands[1] != SpvBuiltInInstanceIndex))
    return NULL;
  uint32_t wanted =
      note->operands[1] == SpvBuiltInVertexIndex ? SpvBuiltInBaseVertex : SpvBuiltInBaseInstance;
  FOR_EACH_INSTRUCTION(global, module->globals) {
    const instruction *built_in = instruction_decoration(global, SpvDecorationBuiltIn);
    if (built_in && built_in->operands[1] == wanted)
      return global;
  }
  instruction *added = module_add_variable(module, SpvStorageClassInput, module_pointee(module, input)->id);
  instruction_decorate(added, LITERALS(SpvDecorationBuiltIn, wanted));
  module_require(module, SpvCapabilityDrawParameters);
  return added;
}

static void subtract_base(module *module, instruction_list *code, instruction *each) {
  const instruction *base =
      each->op == SpvOpLoad ? base_of(module, module_find(module, each->operands[0])) : NULL;
  if (!base)
    return;
  uint32_t index = module_emit(module, code, SpvOpLoad, each->type, IDS(each->operands[0]));
  uint32_t first = module_emit(module, code, SpvOpLoad, module_pointee(module, base)->id, IDS(base->id));
  instruction_become(each, SpvOpISub, IDS(index, first));
}

void hlsl_count_from_zero(module *module) {
  module_edit_code(module, subtract_base);
}
