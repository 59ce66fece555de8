/* Some devices allow a stage 128 images but only 32 samplers. So a program with a number in between takes its
 * images alone, and its samplers from a table, which has one for each distinct setting that the pass binds.
 *
 * Each image has a number, counting through the slots and their elements. A specialization constant for each
 * number gives its row in the table, and the driver folds the lookups away. */
#include "shader/worker/build.h"

#include "base/number.h"

enum { FEW_SAMPLERS = 32 };

/* The arrays go by the ids that the module had before any edit. */
typedef struct divider {
  module *module;
  uint32_t known;
  bool *is_split;    /* a type that was a sampled image, or an array or a pointer that led to one */
  uint32_t *numbers; /* the id of the number of a pointer to such a type, or of what was loaded from one */
  uint32_t *letterboxes; /* for a parameter: the variable in which a caller leaves its argument's number */
  uint32_t *combined;    /* for what was loaded: the type that it had */
  uint32_t rows, table, sampler_type;
} divider;

static bool is_plain_sampler(const program_slot *slot) {
  return slot->kind == SLOT_SAMPLER && slot->stages && !slot->shadow;
}

/* The type of what such a slot holds: no texel buffer, and nothing that compares. */
static bool is_plain_image(const instruction *type) {
  return type->operands[1] != SpvDimBuffer && type->operands[2] != 1;
}

/* Has those types lead to the image instead. */
static void split_types(divider *self) {
  FOR_EACH_INSTRUCTION(type, self->module->globals) {
    if (type->op == SpvOpTypeSampledImage)
      self->is_split[type->id] = is_plain_image(module_find(self->module, type->operands[0]));
    if (type->op != SpvOpTypeArray && type->op != SpvOpTypePointer)
      continue;
    uint32_t *inner = &type->operands[type->op == SpvOpTypePointer];
    self->is_split[type->id] = self->is_split[*inner];
    if (self->is_split[*inner] && module_find(self->module, *inner)->op == SpvOpTypeSampledImage)
      *inner = module_find(self->module, *inner)->operands[0];
  }
}

static void add_rows(divider *self, uint32_t count) {
  module *module = self->module;
  uint32_t *settings = NEW(uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    settings[i] = module_add_setting(module, PROGRAM_ROW_ID(i), 0);
  uint32_t array =
      module_type(module, SpvOpTypeArray, IDS(module_uint_type(module), module_uint(module, count)));
  uint32_t all = module_emit(module, &module->globals, SpvOpSpecConstantComposite, array,
                             (operand_list){.words = settings, .count = count});
  uint32_t pointer = module_pointer_type(module, SpvStorageClassPrivate, array);
  self->rows =
      module_emit(module, &module->globals, SpvOpVariable, pointer, MIXED(1, SpvStorageClassPrivate, all));
}

static void add_table(divider *self, const program_slot *slot) {
  module *module = self->module;
  self->sampler_type = module_type(module, SpvOpTypeSampler, NO_OPERANDS);
  uint32_t length = module_add_setting(module, slot->list.length_id, 1);
  uint32_t array = module_type(module, SpvOpTypeArray, IDS(self->sampler_type, length));
  instruction *table = module_add_variable(module, SpvStorageClassUniformConstant, array);
  instruction_decorate(table, LITERALS(SpvDecorationDescriptorSet, PROGRAM_LIST_SET));
  instruction_decorate(table, LITERALS(SpvDecorationBinding, slot->binding));
  self->table = table->id;
}

static uint32_t letterbox_of(divider *self, const instruction *parameter) {
  if (!self->letterboxes[parameter->id])
    self->letterboxes[parameter->id] =
        module_add_variable(self->module, SpvStorageClassPrivate, module_uint_type(self->module))->id;
  return self->letterboxes[parameter->id];
}

static uint32_t emit_number(divider *self, instruction_list *code, uint32_t id) {
  const instruction *pointer = module_find(self->module, id);
  if (pointer->op != SpvOpFunctionParameter)
    return self->numbers[id];
  return module_emit(self->module, code, SpvOpLoad, module_uint_type(self->module),
                     IDS(letterbox_of(self, pointer)));
}

/* It varies between threads if the image does. */
static uint32_t emit_like(divider *self, instruction_list *code, const instruction *image, SpvOp op,
                          uint32_t type, operand_list operands) {
  uint32_t id = module_emit(self->module, code, op, type, operands);
  if (instruction_decoration(image, SpvDecorationNonUniform))
    instruction_decorate(module_find(self->module, id), LITERALS(SpvDecorationNonUniform));
  return id;
}

/* SPIR-V wants an image and its sampler joined in the block that uses them, so each use gets its own. */
static uint32_t emit_joined(divider *self, instruction_list *code, const instruction *image) {
  module *module = self->module;
  uint32_t uint_type = module_uint_type(module);
  uint32_t to_row = module_pointer_type(module, SpvStorageClassPrivate, uint_type);
  uint32_t to_sampler = module_pointer_type(module, SpvStorageClassUniformConstant, self->sampler_type);
  uint32_t row =
      module_emit(module, code, SpvOpAccessChain, to_row, IDS(self->rows, self->numbers[image->id]));
  row = module_emit(module, code, SpvOpLoad, uint_type, IDS(row));
  uint32_t sampler = emit_like(self, code, image, SpvOpAccessChain, to_sampler, IDS(self->table, row));
  sampler = emit_like(self, code, image, SpvOpLoad, self->sampler_type, IDS(sampler));
  return emit_like(self, code, image, SpvOpSampledImage, self->combined[image->id], IDS(image->id, sampler));
}

static void pass_numbers(divider *self, instruction_list *code, const instruction *call) {
  const instruction *callee = module_find(self->module, call->operands[0]);
  for (uint32_t i = 1; i < call->count; i++) {
    const instruction *parameter = callee->body.items[i - 1];
    if (self->is_split[parameter->type])
      module_emit(self->module, code, SpvOpStore, 0,
                  IDS(letterbox_of(self, parameter), emit_number(self, code, call->operands[i])));
  }
}

static void split_instruction(divider *self, instruction_list *code, instruction *each) {
  module *module = self->module;
  if (each->op == SpvOpFunctionCall) {
    pass_numbers(self, code, each);
  } else if (instruction_is_access_chain(each) && self->is_split[each->type]) {
    self->numbers[each->id] = module_emit(module, code, SpvOpIAdd, module_uint_type(module),
                                          IDS(emit_number(self, code, each->operands[0]), each->operands[1]));
  } else if (each->op == SpvOpLoad && self->is_split[each->type]) {
    self->numbers[each->id] = emit_number(self, code, each->operands[0]);
    self->combined[each->id] = each->type;
    each->type = module_find(module, each->type)->operands[0];
  } else {
    for (uint32_t i = 0; i < each->count; i++)
      if (each->is_id[i] && each->operands[i] < self->known && self->combined[each->operands[i]])
        each->operands[i] = emit_joined(self, code, module_find(module, each->operands[i]));
  }
}

static void number_variables(divider *self, build *build, const stage *stage) {
  for (variable *each = stage->variables.items; each != END(stage->variables); each++) {
    const program_slot *slot = each->resource == SPVC_RESOURCE_TYPE_SAMPLED_IMAGE && !each->dropped
                                   ? first_slot_of(build, each)
                                   : NULL;
    if (slot && slot->shares_sampler)
      self->numbers[each->id] = module_uint(self->module, slot->image_number);
  }
}

static weft_status split_stage(build *build, stage *stage, const program_slot *table, uint32_t count) {
  divider self = {.known = stage->words[SPIRV_BOUND_WORD]};
  TRY(stage_read(build, stage, &self.module));
  self.is_split = NEW(bool, self.known);
  self.numbers = NEW(uint32_t, self.known);
  self.letterboxes = NEW(uint32_t, self.known);
  self.combined = NEW(uint32_t, self.known);
  split_types(&self);
  number_variables(&self, build, stage);
  add_rows(&self, count);
  add_table(&self, table);
  FOR_EACH_INSTRUCTION(function, self.module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      split_instruction(&self, &code, each);
      *APPEND(code) = each;
    }
    function->body = code;
  }
  return stage_write(build, stage, self.module);
}

/* 0 if the program keeps its samplers. Only what glslang makes is known to do nothing with a sampler but
 * index it, pass it on and load it. */
static uint32_t count_sharing(const build *build) {
  uint32_t count = 0, samplers = 0;
  for (const program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    if (slot->stages && (slot->kind == SLOT_SAMPLER || slot->kind == SLOT_SEPARATE_SAMPLER))
      samplers += MAX(slot->list.length, 1);
    if (!is_plain_sampler(slot))
      continue;
    FOR_EACH_STAGE(which, slot->stages)
      if (build->stages[which].ready)
        return 0;
    if (slot->list.is_list && !slot->list.length)
      return 0;
    count += MAX(slot->list.length, 1);
  }
  return samplers > FEW_SAMPLERS && count <= PROGRAM_MAX_SHARING ? count : 0;
}

weft_status share_samplers(build *build) {
  if (!count_sharing(build))
    return WEFT_OK;
  program_slot table = {.name = "", .kind = SLOT_SAMPLER_TABLE, .binding = build->binding_count++};
  table.list = (program_list){.is_list = true, .length_id = PROGRAM_LENGTH_ID(table.binding)};
  uint32_t count = 0;
  for (program_slot *slot = build->slots.items; slot != END(build->slots); slot++) {
    if (!is_plain_sampler(slot))
      continue;
    slot->shares_sampler = true;
    slot->image_number = count;
    count += MAX(slot->list.length, 1);
    table.stages |= slot->stages;
  }
  *APPEND(build->slots) = table;
  FOR_EACH_STAGE(which, table.stages)
    TRY(split_stage(build, &build->stages[which], &table, count));
  return WEFT_OK;
}
