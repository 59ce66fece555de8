/* Has a filter do its arithmetic as it is written.
 *
 * Vulkan lets a driver regroup sums and products, and what it chooses depends on the code around them: the
 * same filter may round otherwise in a fused shader than alone. NoContraction forbids that. It also forbids
 * the multiply-adds that make a GPU fast, so those are written out first, by a rule that is the same
 * everywhere. */
#include "shader/worker/filter/filter.h"

#include <GLSL.std.450.h>
#include <string.h>

typedef struct writer {
  module *module;
  instruction_list code;
  uint32_t library; /* the id of GLSL's instruction set */
} writer;

static const instruction *type_of(const writer *self, uint32_t value) {
  return module_find(self->module, module_find(self->module, value)->type);
}

static uint32_t emit(writer *self, SpvOp op, uint32_t type, operand_list operands) {
  return module_emit(self->module, &self->code, op, type, operands);
}

/* A column of a matrix, or a component of a vector. */
static uint32_t emit_part(writer *self, uint32_t whole, uint32_t index) {
  return emit(self, SpvOpCompositeExtract, type_of(self, whole)->operands[0], MIXED(2, whole, index));
}

/* The value itself if it has this type, or else that scalar in each component. */
static uint32_t emit_widened(writer *self, uint32_t type, uint32_t value) {
  if (type_of(self, value)->id == type)
    return value;
  operand_list copies = IDS(value, value, value, value);
  copies.count = module_find(self->module, type)->operands[1];
  return emit(self, SpvOpCompositeConstruct, type, copies);
}

/* a * b + sum, of the type of a. A sum of 0 is none. */
static uint32_t emit_product(writer *self, uint32_t a, uint32_t b, uint32_t sum) {
  uint32_t type = type_of(self, a)->id, factor = emit_widened(self, type, b);
  if (!sum)
    return emit(self, SpvOpFMul, type, IDS(a, factor));
  return emit(self, SpvOpExtInst, type, MIXED(2, self->library, GLSLstd450Fma, a, factor, sum));
}

/* The parts of `a` weighted by the components of `b`: a dot product, or a matrix times a vector. */
static uint32_t emit_weighted_sum(writer *self, uint32_t a, uint32_t b) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < type_of(self, b)->operands[1]; i++) {
    uint32_t part = emit_part(self, a, i);
    sum = emit_product(self, part, emit_part(self, b, i), sum);
  }
  return sum;
}

static uint32_t emit_vector_times_matrix(writer *self, const instruction *product) {
  uint32_t dots[4], count = module_find(self->module, product->type)->operands[1];
  for (uint32_t i = 0; i < count; i++)
    dots[i] = emit_weighted_sum(self, product->operands[0], emit_part(self, product->operands[1], i));
  return emit(self, SpvOpCompositeConstruct, product->type, (operand_list){.words = dots, .count = count});
}

static bool is_product(const instruction *value) {
  return value->op == SpvOpFMul || value->op == SpvOpVectorTimesScalar;
}

/* 0 if neither side is a product. */
static uint32_t emit_multiply_add(writer *self, const instruction *sum) {
  uint32_t side = is_product(module_find(self->module, sum->operands[1]));
  const instruction *product = module_find(self->module, sum->operands[side]);
  if (!is_product(product))
    return 0;
  uint32_t factor = product->operands[0], other = sum->operands[1 - side];
  if (sum->op == SpvOpFSub && side == 1)
    factor = emit(self, SpvOpFNegate, sum->type, IDS(factor));
  else if (sum->op == SpvOpFSub)
    other = emit(self, SpvOpFNegate, sum->type, IDS(other));
  return emit_product(self, factor, product->operands[1], other);
}

/* The id of the same value made of multiply-adds, or 0. What the shader has called `precise` stays as it is.
 */
static uint32_t emit_contracted(writer *self, const instruction *original) {
  if (instruction_decoration(original, SpvDecorationNoContraction))
    return 0;
  switch (original->op) {
  case SpvOpFAdd:
  case SpvOpFSub:
    return emit_multiply_add(self, original);
  case SpvOpDot:
  case SpvOpMatrixTimesVector:
    return emit_weighted_sum(self, original->operands[0], original->operands[1]);
  case SpvOpVectorTimesMatrix:
    return emit_vector_times_matrix(self, original);
  default:
    return 0;
  }
}

/* The opcodes of arithmetic lie together. */
static bool is_arithmetic(const writer *self, const instruction *each) {
  return (each->op >= SpvOpFNegate && each->op <= SpvOpDot) ||
         (each->op == SpvOpExtInst && each->operands[0] == self->library);
}

static bool is_of_floats(const module *module, const instruction *value) {
  const instruction *type = module_find(module, value->type);
  while (type->op == SpvOpTypeMatrix || type->op == SpvOpTypeVector)
    type = module_find(module, type->operands[0]);
  return type->op == SpvOpTypeFloat;
}

uint32_t filter_find_library(const module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpExtInstImport && !strcmp((const char *)global->operands, "GLSL.std.450"))
      return global->id;
  abort();
}

void filter_make_strict(module *module) {
  writer self = {.module = module, .library = filter_find_library(module)};
  FOR_EACH_INSTRUCTION(function, module->functions) {
    self.code = (instruction_list){0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      uint32_t contracted = emit_contracted(&self, each);
      if (contracted)
        instruction_become(each, SpvOpCopyObject, IDS(contracted));
      *APPEND(self.code) = each;
    }
    function->body = self.code;
    FOR_EACH_INSTRUCTION(each, function->body)
      if (is_arithmetic(&self, each) && is_of_floats(module, each) &&
          !instruction_decoration(each, SpvDecorationNoContraction))
        instruction_decorate(each, LITERALS(SpvDecorationNoContraction));
  }
}
