/* GLSL leaves pow() undefined for a negative base, yet shaders count on pow(x, 2.0), because drivers multiply
 * out a small whole exponent. They may not in a strict filter, so it is written out here. Where the exponent
 * turns out to be a constant, the driver keeps only that one case. */
#include "shader/worker/filter/filter.h"

#include <GLSL.std.450.h>
#include <string.h>

enum { HIGHEST_EXPONENT = 4 };

/* The operands of an OpExtInst. */
enum { INSTRUCTION_SET, FUNCTION, BASE, EXPONENT };

/* False only for a literal, such as 2.2, of which no component is one of those exponents. */
static bool may_be_small_and_whole(const module *module, uint32_t id) {
  const instruction *value = module_find(module, id);
  if (value->op == SpvOpConstant) {
    float number;
    memcpy(&number, value->operands, sizeof number);
    return number >= 1 && number <= HIGHEST_EXPONENT && number == (float)(int)number;
  }
  if (value->op != SpvOpConstantComposite)
    return true;
  for (uint32_t i = 0; i < value->count; i++)
    if (may_be_small_and_whole(module, value->operands[i]))
      return true;
  return false;
}

/* A constant of this type, with `number` in each component. */
static uint32_t constant_of(module *module, const instruction *type, float number) {
  if (type->op == SpvOpTypeVector) {
    uint32_t part = constant_of(module, module_find(module, type->operands[0]), number);
    operand_list parts = IDS(part, part, part, part);
    parts.count = type->operands[1];
    return module_share(module, instruction_create(SpvOpConstantComposite, type->id, parts));
  }
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return module_share(module, instruction_create(SpvOpConstant, type->id, LITERALS(bits)));
}

static uint32_t booleans_like(module *module, const instruction *type) {
  uint32_t boolean = module_type(module, SpvOpTypeBool, NO_OPERANDS);
  if (type->op != SpvOpTypeVector)
    return boolean;
  return module_type(module, SpvOpTypeVector, MIXED(2, boolean, type->operands[1]));
}

static bool is_wanted(const module *module, const instruction *call, const bool *foldable) {
  if (call->op != SpvOpExtInst || call->operands[INSTRUCTION_SET] != filter_find_library(module) ||
      call->operands[FUNCTION] != GLSLstd450Pow || !foldable[call->operands[EXPONENT]])
    return false;
  const instruction *type = module_find(module, call->type);
  const instruction *scalar = type->op == SpvOpTypeVector ? module_find(module, type->operands[0]) : type;
  return scalar->operands[0] == 32 && may_be_small_and_whole(module, call->operands[EXPONENT]);
}

static uint32_t emit_power(module *module, instruction_list *code, const instruction *call) {
  const instruction *type = module_find(module, call->type);
  uint32_t base = call->operands[BASE];
  uint32_t result = module_define(module, code, instruction_copy(call), module_reserve_id(module));
  uint32_t product = base;
  for (uint32_t whole = 1; whole <= HIGHEST_EXPONENT; whole++) {
    if (whole > 1)
      product = module_emit(module, code, SpvOpFMul, type->id, IDS(product, base));
    uint32_t exponent = constant_of(module, type, (float)whole);
    uint32_t matches = module_emit(module, code, SpvOpFOrdEqual, booleans_like(module, type),
                                   IDS(call->operands[EXPONENT], exponent));
    result = module_emit(module, code, SpvOpSelect, type->id, IDS(matches, product, result));
  }
  return result;
}

void filter_multiply_out_powers(module *module) {
  const bool *foldable = filter_find_foldable(module);
  FOR_EACH_INSTRUCTION(function, module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      if (is_wanted(module, each, foldable))
        instruction_become(each, SpvOpCopyObject, IDS(emit_power(module, &code, each)));
      *APPEND(code) = each;
    }
    function->body = code;
  }
}
