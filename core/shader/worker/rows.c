/* Weft's images have two dimensions or three. So a 1D image becomes a 2D one, which is bound to a single row.
 */
#include "shader/worker/build.h"

/* The type of the image behind a type, through pointers, arrays and samplers; NULL unless that is 1D. */
static const instruction *row_type(const module *module, uint32_t type_id) {
  instruction *type = module_find(module, type_id);
  if (type->op == SpvOpTypePointer)
    type = module_element(module, module_find(module, type->operands[1]));
  if (type->op == SpvOpTypeSampledImage)
    type = module_find(module, type->operands[0]);
  return type->op == SpvOpTypeImage && type->operands[1] == SpvDim1D ? type : NULL;
}

typedef struct vector_form {
  uint32_t scalar, length;
} vector_form;

static vector_form form_of(const module *module, uint32_t type_id) {
  const instruction *type = module_find(module, type_id);
  return type->op == SpvOpTypeVector ? (vector_form){type->operands[0], type->operands[1]}
                                     : (vector_form){type_id, 1};
}

static uint32_t vector_type(module *module, uint32_t scalar, uint32_t length) {
  return module_type(module, SpvOpTypeVector, MIXED(2, scalar, length));
}

static uint32_t zero_of(module *module, uint32_t scalar) {
  return module_share(module, instruction_create(SpvOpConstant, scalar, LITERALS(0)));
}

static uint32_t component(module *module, instruction_list *code, uint32_t value, uint32_t index) {
  vector_form form = form_of(module, module_find(module, value)->type);
  return form.length == 1
             ? value
             : module_emit(module, code, SpvOpCompositeExtract, form.scalar, MIXED(2, value, index));
}

static bool projects(SpvOp op) {
  return op >= SpvOpImageSampleProjImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod;
}

/* A sample is taken in the middle of the row, so that no border shows. What follows x is the layer, or the
 * divisor of a projection; a comparison's depth may pad it further, and is an operand of its own. */
static uint32_t widen_place(module *module, instruction_list *code, const instruction *use, bool arrayed) {
  uint32_t place = use->operands[1];
  vector_form form = form_of(module, module_find(module, place)->type);
  uint32_t parts[3] = {component(module, code, place, 0), zero_of(module, form.scalar)}, length = 2;
  if (arrayed || projects(use->op))
    parts[length++] = component(module, code, place, 1);
  if (module_find(module, form.scalar)->op == SpvOpTypeFloat)
    parts[1] = module_share(module, instruction_create(SpvOpConstant, form.scalar, LITERALS(0x3f000000)));
  if (projects(use->op))
    parts[1] = module_emit(module, code, SpvOpFMul, form.scalar, IDS(parts[1], parts[2]));
  return module_emit(module, code, SpvOpCompositeConstruct, vector_type(module, form.scalar, length),
                     (operand_list){parts, length, 0});
}

/* A gradient or an offset. */
static uint32_t widen_step(module *module, instruction_list *code, uint32_t step, bool is_constant) {
  uint32_t scalar = module_find(module, step)->type, pair = vector_type(module, scalar, 2);
  operand_list parts = IDS(step, zero_of(module, scalar));
  return is_constant ? module_share(module, instruction_create(SpvOpConstantComposite, pair, parts))
                     : module_emit(module, code, SpvOpCompositeConstruct, pair, parts);
}

/* The image operands follow their mask, in the order of its bits. */
static void widen_steps(module *module, instruction_list *code, instruction *use) {
  uint32_t at = 2;
  while (at < use->count && use->is_id[at])
    at++;
  uint32_t mask = at < use->count ? use->operands[at++] : 0;
  at += !!(mask & SpvImageOperandsBiasMask) + !!(mask & SpvImageOperandsLodMask);
  for (uint32_t end = at + (mask & SpvImageOperandsGradMask ? 2 : 0); at < end; at++)
    use->operands[at] = widen_step(module, code, use->operands[at], false);
  if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
    use->operands[at] = widen_step(module, code, use->operands[at], mask & SpvImageOperandsConstOffsetMask);
}

/* It has yet to be appended, and keeps its id. */
static void narrow_size(module *module, instruction_list *code, instruction *query) {
  vector_form form = form_of(module, query->type);
  instruction *wide = instruction_copy(query);
  wide->type = vector_type(module, form.scalar, form.length + 1);
  uint32_t size = module_define(module, code, wide, module_reserve_id(module));
  if (form.length == 1)
    instruction_become(query, SpvOpCompositeExtract, MIXED(2, size, 0));
  else
    instruction_become(query, SpvOpVectorShuffle, MIXED(12, size, size, 0, 2));
}

static void widen_use(module *module, instruction_list *code, instruction *use) {
  bool sizes = use->op == SpvOpImageQuerySize || use->op == SpvOpImageQuerySizeLod;
  bool has_place = (use->op >= SpvOpImageSampleImplicitLod && use->op <= SpvOpImageWrite) ||
                   use->op == SpvOpImageQueryLod || use->op == SpvOpImageTexelPointer;
  const instruction *image =
      sizes || has_place ? row_type(module, module_find(module, use->operands[0])->type) : NULL;
  if (image && sizes) {
    narrow_size(module, code, use);
  } else if (image) {
    use->operands[1] = widen_place(module, code, use, image->operands[3] && use->op != SpvOpImageQueryLod);
    widen_steps(module, code, use);
  }
}

static bool substitute(instruction *user, const uint32_t *ids, uint32_t known) {
  bool changed = false;
  for (uint32_t i = 0; i <= user->count; i++) {
    uint32_t *id = i == user->count ? &user->type : user->is_id[i] ? &user->operands[i] : NULL;
    if (id && *id < known && ids[*id]) {
      *id = ids[*id];
      changed = true;
    }
  }
  return changed;
}

/* The module may have the 2D type already, and then what is made of the two must become one as well. */
static void widen_types(module *module) {
  uint32_t known = module->ids.count, *ids = NEW(uint32_t, known);
  instruction_list globals = module->globals;
  module->globals = (instruction_list){0};
  module->shared = (name_map){0};
  module->shared_count = 0;
  FOR_EACH_INSTRUCTION(global, globals) {
    substitute(global, ids, known);
    if (global->op == SpvOpTypeImage && global->operands[1] == SpvDim1D)
      global->operands[1] = SpvDim2D;
    bool is_unique = global->op == SpvOpTypeImage || global->op == SpvOpTypeSampledImage ||
                     global->op == SpvOpTypeFunction;
    if (is_unique)
      ids[global->id] = module_share(module, instruction_copy(global));
    else
      *APPEND(module->globals) = global;
  }
  FOR_EACH_INSTRUCTION(function, module->functions) {
    substitute(function, ids, known);
    FOR_EACH_INSTRUCTION(each, function->body)
      substitute(each, ids, known);
  }
}

const bool *widen_rows(module *module) {
  bool *is_row = NULL;
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable && row_type(module, global->type)) {
      is_row = is_row ? is_row : NEW(bool, module->ids.count);
      is_row[global->id] = true;
    }
  if (!is_row)
    return NULL;
  module_edit_code(module, widen_use);
  widen_types(module);
  return is_row;
}
