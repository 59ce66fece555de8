/* A stage's workgroup and shared memory, either of which may depend on specialization constants. */
#include "shader/worker/needs/needs.h"

#include "base/number.h"

/* ---- Terms ---- */

static uint32_t add_term(const survey *self, term added) {
  *APPEND(self->build->terms) = added;
  return self->build->terms.count - 1;
}

static uint32_t number(const survey *self, uint32_t value) {
  const term *terms = self->build->terms.items;
  for (uint32_t i = 0; i < MIN(self->build->terms.count, MOST_TERMS); i++)
    if (terms[i].kind == TERM_NUMBER && terms[i].left == value)
      return i;
  return add_term(self, (term){.kind = TERM_NUMBER, .left = value});
}

static uint32_t combine(const survey *self, term_kind kind, uint32_t left, uint32_t right) {
  const term *terms = self->build->terms.items;
  if (terms[left].kind == TERM_NUMBER && terms[right].kind == TERM_NUMBER)
    return number(self, term_apply(kind, terms[left].left, terms[right].left));
  return add_term(self, (term){.kind = kind, .left = left, .right = right});
}

static uint32_t negation(const survey *self, uint32_t truth) {
  return combine(self, TERM_EQUAL, truth, number(self, 0));
}

static const struct {
  SpvOp op;
  term_kind kind;
  bool swapped, negated;
} BINARY_OPERATIONS[] = {
    {.op = SpvOpIAdd, TERM_ADD},
    {.op = SpvOpISub, TERM_SUBTRACT},
    {.op = SpvOpIMul, TERM_MULTIPLY},
    {.op = SpvOpUDiv, TERM_DIVIDE},
    {.op = SpvOpSDiv, TERM_SIGNED_DIVIDE},
    {.op = SpvOpUMod, TERM_REMAINDER},
    {.op = SpvOpSMod, TERM_REMAINDER},
    {.op = SpvOpSRem, TERM_REMAINDER},
    {.op = SpvOpShiftLeftLogical, TERM_SHIFT_LEFT},
    {.op = SpvOpShiftRightLogical, TERM_SHIFT_RIGHT},
    {.op = SpvOpShiftRightArithmetic, TERM_SHIFT_RIGHT},
    {.op = SpvOpBitwiseAnd, TERM_AND},
    {.op = SpvOpBitwiseOr, TERM_OR},
    {.op = SpvOpBitwiseXor, TERM_XOR},
    {.op = SpvOpLogicalAnd, TERM_AND},
    {.op = SpvOpLogicalOr, TERM_OR},
    {.op = SpvOpLogicalEqual, TERM_EQUAL},
    {.op = SpvOpLogicalNotEqual, TERM_XOR},
    {.op = SpvOpIEqual, TERM_EQUAL},
    {.op = SpvOpINotEqual, TERM_EQUAL, .negated = true},
    {.op = SpvOpULessThan, TERM_LESS},
    {.op = SpvOpUGreaterThan, TERM_LESS, .swapped = true},
    {.op = SpvOpUGreaterThanEqual, TERM_LESS, .negated = true},
    {.op = SpvOpULessThanEqual, TERM_LESS, .swapped = true, .negated = true},
    {.op = SpvOpSLessThan, TERM_SIGNED_LESS},
    {.op = SpvOpSGreaterThan, TERM_SIGNED_LESS, .swapped = true},
    {.op = SpvOpSGreaterThanEqual, TERM_SIGNED_LESS, .negated = true},
    {.op = SpvOpSLessThanEqual, TERM_SIGNED_LESS, .swapped = true, .negated = true},
};

/* The operands of an OpSpecConstantOp follow the operation that it names. */
static uint32_t argument(survey *self, const instruction *worked, uint32_t index) {
  return constant_term(self, operand_of(self, worked, 1 + index));
}

static uint32_t binary_term(survey *self, const instruction *worked) {
  for (size_t i = 0; i < COUNT_OF(BINARY_OPERATIONS); i++) {
    if (BINARY_OPERATIONS[i].op != worked->operands[0])
      continue;
    uint32_t left = argument(self, worked, BINARY_OPERATIONS[i].swapped);
    uint32_t right = argument(self, worked, !BINARY_OPERATIONS[i].swapped);
    uint32_t result = combine(self, BINARY_OPERATIONS[i].kind, left, right);
    return BINARY_OPERATIONS[i].negated ? negation(self, result) : result;
  }
  self->unreadable = true;
  return 0;
}

static uint32_t selected_term(survey *self, const instruction *worked) {
  uint32_t truth = argument(self, worked, 0);
  uint32_t first = combine(self, TERM_MULTIPLY, truth, argument(self, worked, 1));
  uint32_t otherwise = negation(self, truth);
  return combine(self, TERM_ADD, first, combine(self, TERM_MULTIPLY, otherwise, argument(self, worked, 2)));
}

static uint32_t extracted_term(survey *self, const instruction *worked) {
  const instruction *part = operand_of(self, worked, 1);
  for (uint32_t i = 2; i < worked->count; i++) {
    bool is_composite = part->op == SpvOpConstantComposite || part->op == SpvOpSpecConstantComposite;
    if (!is_composite || worked->operands[i] >= part->count) {
      self->unreadable = true;
      return 0;
    }
    part = operand_of(self, part, worked->operands[i]);
  }
  return constant_term(self, part);
}

static uint32_t worked_term(survey *self, const instruction *worked) {
  switch (worked->operands[0]) {
  case SpvOpSConvert:
  case SpvOpUConvert:
    return argument(self, worked, 0);
  case SpvOpSNegate:
    return combine(self, TERM_SUBTRACT, 0, argument(self, worked, 0));
  case SpvOpNot:
    return combine(self, TERM_XOR, number(self, UINT32_MAX), argument(self, worked, 0));
  case SpvOpLogicalNot:
    return negation(self, argument(self, worked, 0));
  case SpvOpSelect:
    return selected_term(self, worked);
  case SpvOpCompositeExtract:
    return extracted_term(self, worked);
  default:
    return binary_term(self, worked);
  }
}

static uint32_t plain_term(survey *self, const instruction *constant) {
  SpvOp op = constant->op;
  bool is_true = op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue;
  uint32_t value = op == SpvOpConstant || op == SpvOpSpecConstant ? constant->operands[0] : is_true;
  const instruction *id = instruction_decoration(constant, SpvDecorationSpecId);
  return id ? add_term(self, (term){TERM_CONSTANT, id->operands[1], value}) : number(self, value);
}

uint32_t constant_term(survey *self, const instruction *constant) {
  uint32_t *known = &self->terms[constant->id];
  if (!*known)
    *known =
        1 + (constant->op == SpvOpSpecConstantOp ? worked_term(self, constant) : plain_term(self, constant));
  return *known - 1;
}

/* ---- Shared memory. Vulkan lets a driver take as much as std430 would, so that is what counts. ---- */

static uint32_t bytes_of(const instruction *type) {
  return type->op == SpvOpTypeBool ? 4 : type->op == SpvOpTypePointer ? 8 : type->operands[0] / 8;
}

typedef struct layout {
  uint32_t bytes; /* a term */
  uint32_t alignment;
} layout;

typedef struct measurer {
  survey *survey;
  layout *known; /* by the id of a type */
} measurer;

static layout measure(const measurer *self, const instruction *type);

static uint32_t aligned(const measurer *self, uint32_t bytes, uint32_t alignment) {
  return combine(self->survey, TERM_ROUND_UP, bytes, number(self->survey, alignment));
}

static layout followed_by(const measurer *self, layout whole, layout part) {
  return (layout){combine(self->survey, TERM_SUM, aligned(self, whole.bytes, part.alignment), part.bytes),
                  MAX(whole.alignment, part.alignment)};
}

static layout repeated(const measurer *self, const instruction *element, uint32_t count) {
  layout one = measure(self, element);
  uint32_t stride = aligned(self, one.bytes, one.alignment);
  return (layout){combine(self->survey, TERM_PRODUCT, stride, count), one.alignment};
}

static layout measure_anew(const measurer *self, const instruction *type) {
  survey *survey = self->survey;
  layout whole = {.alignment = 1};
  switch (type->op) {
  case SpvOpTypeVector: {
    uint32_t bytes = bytes_of(operand_of(survey, type, 0)), count = type->operands[1];
    return (layout){number(survey, bytes * count), bytes * (count == 2 ? 2 : 4)};
  }
  case SpvOpTypeMatrix:
    return repeated(self, operand_of(survey, type, 0), number(survey, type->operands[1]));
  case SpvOpTypeArray:
    return repeated(self, operand_of(survey, type, 0), constant_term(survey, operand_of(survey, type, 1)));
  case SpvOpTypeStruct:
    for (uint32_t i = 0; i < type->count; i++)
      whole = followed_by(self, whole, measure(self, operand_of(survey, type, i)));
    return (layout){aligned(self, whole.bytes, whole.alignment), whole.alignment};
  case SpvOpTypeBool:
  case SpvOpTypeInt:
  case SpvOpTypeFloat:
  case SpvOpTypePointer:
    return (layout){number(survey, bytes_of(type)), bytes_of(type)};
  default:
    return whole;
  }
}

static layout measure(const measurer *self, const instruction *type) {
  if (!self->known[type->id].alignment)
    self->known[type->id] = measure_anew(self, type);
  return self->known[type->id];
}

/* Shared variables that are blocks all start at the same byte. */
static uint32_t measure_shared(survey *survey) {
  measurer self = {survey, NEW(layout, survey->module->ids.count)};
  layout all = {.alignment = 1};
  FOR_EACH_INSTRUCTION(global, survey->module->globals) {
    if (global->op != SpvOpVariable || global->operands[0] != SpvStorageClassWorkgroup)
      continue;
    const instruction *type = module_pointee(survey->module, global);
    layout one = measure(&self, type);
    if (instruction_decoration(type, SpvDecorationBlock))
      all.bytes = combine(survey, TERM_LARGER, all.bytes, one.bytes);
    else
      all = followed_by(&self, all, one);
  }
  return all.bytes;
}

/* ---- The workgroup ---- */

/* A constant that is the built-in WorkgroupSize overrides the execution mode. */
static uint32_t side_term(survey *self, uint32_t side) {
  FOR_EACH_INSTRUCTION(global, self->module->globals) {
    const instruction *built_in = instruction_decoration(global, SpvDecorationBuiltIn);
    if (built_in && built_in->operands[1] == SpvBuiltInWorkgroupSize && global->count == 3)
      return constant_term(self, operand_of(self, global, side));
  }
  FOR_EACH_INSTRUCTION(mode, self->module->modes) {
    if (mode->operands[0] == SpvExecutionModeLocalSize)
      return number(self, mode->operands[1 + side]);
    if (mode->operands[0] == SpvExecutionModeLocalSizeId)
      return constant_term(self, operand_of(self, mode, 1 + side));
  }
  return 0;
}

static weft_status read_workgroup(survey *self, uint32_t local_size[3], uint32_t shape_ids[3]) {
  bool is_free = true;
  for (uint32_t side = 0; side < 3; side++) {
    uint32_t index = side_term(self, side);
    term found = self->build->terms.items[index];
    bool is_constant = found.kind == TERM_CONSTANT;
    if (!is_constant && found.kind != TERM_NUMBER)
      return fail(
          &self->build->error, WEFT_UNSUPPORTED, need_origin(self->stage, NEED_WORKGROUP, NULL),
          "each side of a workgroup must be a number or a specialization constant, not a sum of those");
    local_size[side] = is_constant ? found.right : found.left;
    shape_ids[side] = is_constant ? found.left : PROGRAM_NO_ID;
    is_free &= is_constant;
  }
  self->build->program.free_shape = is_free && self->stage->which == STAGE_COMPUTE;
  if (!self->build->program.free_shape)
    note_need(self, NEED_WORKGROUP, NULL);
  return WEFT_OK;
}

weft_status survey_sizes(survey *self) {
  uint32_t shared = self->build->program.needs.shared_bytes[self->stage->which] = measure_shared(self);
  if (shared)
    note_need(self, NEED_SHARED_MEMORY, NULL);
  program *program = &self->build->program;
  program_meshing *meshing = build_meshing(self->build, self->stage);
  if (meshing)
    return read_workgroup(self, meshing->local_size, meshing->shape_ids);
  return STAGE_TRAITS[self->stage->which].has_workgroup
             ? read_workgroup(self, program->local_size, program->shape_ids)
             : WEFT_OK;
}
