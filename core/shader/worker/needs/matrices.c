/* The shapes of a stage's cooperative matrices, in either form. */
#include "shader/worker/needs/needs.h"

#include <string.h>

/* The operands of a matrix's type. Only the KHR form has a use. */
enum { TYPE_COMPONENT, TYPE_SCOPE, TYPE_ROWS, TYPE_COLUMNS, TYPE_USE };

/* A KHR product's flags have a bit for each role whose integers are signed, and then this. */
enum { PRODUCT_SATURATES = 1 << ROLE_COUNT };

static bool is_matrix(const instruction *type) {
  return type->op == SpvOpTypeCooperativeMatrixNV || type->op == (SpvOp)OP_TYPE_MATRIX;
}

static matrix_component component_of(const instruction *number, bool is_signed) {
  uint32_t doublings = (uint32_t)__builtin_ctz(number->operands[0] / 8);
  if (number->op == SpvOpTypeFloat)
    return COMPONENT_FLOAT16 + doublings - 1;
  return (is_signed || number->operands[1] ? COMPONENT_INT8 : COMPONENT_UINT8) + doublings;
}

static program_matrix describe(survey *self, const instruction *type, uint32_t roles, bool is_signed) {
  return (program_matrix){.rows = constant_term(self, operand_of(self, type, TYPE_ROWS)),
                          .columns = constant_term(self, operand_of(self, type, TYPE_COLUMNS)),
                          .component = component_of(operand_of(self, type, TYPE_COMPONENT), is_signed),
                          .roles = roles};
}

static void add_group(const survey *self, const matrix_group *group) {
  build *build = self->build;
  for (const matrix_group *known = build->matrix_groups.items; known != END(build->matrix_groups); known++)
    if (!memcmp(known, group, sizeof *group))
      return;
  *APPEND(build->matrix_groups) = *group;
}

static void add_product(survey *self, const instruction *product) {
  uint32_t flags = product->count > ROLE_RESULT ? product->operands[ROLE_RESULT] : 0;
  matrix_group group = {.count = ROLE_COUNT,
                        .nv = product->op == SpvOpCooperativeMatrixMulAddNV,
                        .saturates = (flags & PRODUCT_SATURATES) != 0};
  for (matrix_role role = 0; role < ROLE_COUNT; role++) {
    const instruction *value = role == ROLE_RESULT ? product : operand_of(self, product, role);
    group.matrices[role] = describe(self, type_of(self, value), 1u << role, flags >> role & 1);
  }
  add_group(self, &group);
}

static uint32_t roles_of(const survey *self, const instruction *type) {
  uint32_t use, all = (1u << ROLE_COUNT) - 1;
  if (type->count <= TYPE_USE || !module_constant(self->module, type->operands[TYPE_USE], &use))
    return all;
  return use < ROLE_C ? 1u << use : 1u << ROLE_C | 1u << ROLE_RESULT;
}

static weft_status add_type(survey *self, const instruction *type) {
  uint32_t scope;
  const instruction *number = operand_of(self, type, TYPE_COMPONENT);
  if (!module_constant(self->module, type->operands[TYPE_SCOPE], &scope) || scope != SpvScopeSubgroup ||
      self->module->model != SpvExecutionModelGLCompute ||
      (number->op != SpvOpTypeFloat && number->op != SpvOpTypeInt))
    return fail(&self->build->error, WEFT_UNSUPPORTED, need_origin(self->stage, NEED_MATRICES, NULL),
                "a cooperative matrix must be of numbers, with the scope of a subgroup, in a compute shader");
  add_group(self, &(matrix_group){.matrices = {describe(self, type, roles_of(self, type), false)},
                                  .count = 1,
                                  .nv = type->op == SpvOpTypeCooperativeMatrixNV});
  return WEFT_OK;
}

weft_status survey_matrices(survey *self) {
  FOR_EACH_INSTRUCTION(global, self->module->globals)
    if (is_matrix(global))
      TRY(add_type(self, global));
  if (!self->build->matrix_groups.count)
    return WEFT_OK;
  note_need(self, NEED_MATRICES, NULL);
  FOR_EACH_INSTRUCTION(function, self->module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      if (each->op == SpvOpCooperativeMatrixMulAddNV || each->op == (SpvOp)OP_MATRIX_MULTIPLY_ADD)
        add_product(self, each);
  return WEFT_OK;
}
