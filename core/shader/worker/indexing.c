/* Makes any index into an array of descriptors safe. Vulkan leaves one past the end undefined, and a driver
 * may crash on it, so it is clamped. In a list it may also differ between threads, which a driver is told. */
#include "shader/worker/build.h"

#include "base/number.h"

typedef struct guard {
  module *module;
  program_slot **slots; /* by the id of a pointer to a whole array: its first slot */
  uint32_t *lengths;    /* by binding: the id of its length, once there is one */
  bool *varies;         /* by id: a descriptor, or a pointer to one, that may differ between threads */
  uint32_t known;       /* how many ids those have room for */
  bool changed;
} guard;

static SpvCapability free_indexing_of(const program_slot *slot) {
  static const SpvCapability capabilities[SLOT_KIND_COUNT] = {
      [SLOT_IMAGE] = SpvCapabilityStorageImageArrayNonUniformIndexing,
      [SLOT_TEXELS] = SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
      [SLOT_STORAGE_TEXELS] = SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
      [SLOT_STORAGE_BLOCK] = SpvCapabilityStorageBufferArrayNonUniformIndexing,
      [SLOT_UNIFORM_BLOCK] = SpvCapabilityUniformBufferArrayNonUniformIndexing};
  return capabilities[slot->kind] ? capabilities[slot->kind]
                                  : SpvCapabilitySampledImageArrayNonUniformIndexing;
}

static uint32_t length_of(guard *self, const instruction *pointer) {
  const instruction *array = module_pointee(self->module, pointer);
  if (array->op == SpvOpTypeArray)
    return array->operands[1];
  const program_slot *slot = self->slots[pointer->id];
  if (!self->lengths[slot->binding])
    self->lengths[slot->binding] = module_add_setting(self->module, slot->list.length_id, 1);
  return self->lengths[slot->binding];
}

/* A negative index counts as a large one. */
static void clamp_index(guard *self, instruction_list *code, instruction *chain) {
  module *module = self->module;
  uint32_t uint_type = module_uint_type(module), bool_type = module_type(module, SpvOpTypeBool, NO_OPERANDS);
  uint32_t index = chain->operands[1], length = length_of(self, module_find(module, chain->operands[0]));
  bool is_word = module_find(module, module_find(module, index)->type)->operands[0] == 32;
  index = module_emit(module, code, is_word ? SpvOpBitcast : SpvOpUConvert, uint_type, IDS(index));
  uint32_t last = module_emit(module, code, SpvOpISub, uint_type, IDS(length, module_uint(module, 1)));
  uint32_t inside = module_emit(module, code, SpvOpULessThan, bool_type, IDS(index, last));
  chain->operands[1] = module_emit(module, code, SpvOpSelect, uint_type, IDS(inside, index, last));
  self->changed = true;
}

/* A list is bound as far as the constant indexes into it reach. A compiler that inlines may leave one past
 * the end of a short array, and the validator allows that. */
static bool settle_constant_index(const guard *self, const instruction *chain, program_slot *slot) {
  const instruction *base = module_find(self->module, chain->operands[0]);
  const instruction *array = module_pointee(self->module, base);
  uint32_t index, length;
  if (!module_constant(self->module, chain->operands[1], &index))
    return false;
  if (slot->list.is_list && base->op == SpvOpVariable) {
    slot->list.least = MAX(slot->list.least, MIN(index, PROGRAM_MAX_LIST) + 1);
    return true;
  }
  return array->op == SpvOpTypeArray && module_constant(self->module, array->operands[1], &length) &&
         index < length;
}

static void guard_chain(guard *self, instruction_list *code, instruction *chain) {
  program_slot *slot = self->slots[chain->operands[0]];
  if (settle_constant_index(self, chain, slot))
    return;
  clamp_index(self, code, chain);
  if (!slot->list.is_list)
    return;
  self->varies[chain->id] = true;
  module_require(self->module, SpvCapabilityShaderNonUniform);
  module_require(self->module, free_indexing_of(slot));
  module_require_extension(self->module, "SPV_EXT_descriptor_indexing");
}

/* True if that is news. Sized arrays that meet in one parameter have one type, so any stands for all. */
static bool alias_array(guard *self, uint32_t alias, uint32_t array) {
  if (self->slots[alias] || !self->slots[array])
    return false;
  self->slots[alias] = self->slots[array];
  return true;
}

static bool alias_operands(guard *self, const instruction *user) {
  bool found = user->op == SpvOpCopyObject && alias_array(self, user->id, user->operands[0]);
  for (uint32_t i = 1; user->op == SpvOpFunctionCall && i < user->count; i++) {
    const instruction *parameter = module_find(self->module, user->operands[0])->body.items[i - 1];
    found |= alias_array(self, parameter->id, user->operands[i]);
  }
  return found;
}

/* Goes through all the code again until `visit` finds nothing new. */
static void spread(guard *self, bool (*visit)(guard *self, const instruction *each)) {
  for (bool found = true; found;) {
    found = false;
    FOR_EACH_INSTRUCTION(function, self->module->functions)
      FOR_EACH_INSTRUCTION(each, function->body)
        found |= visit(self, each);
  }
}

static void guard_function(guard *self, instruction *function) {
  instruction_list code = {0};
  FOR_EACH_INSTRUCTION(each, function->body) {
    if (instruction_is_access_chain(each) && each->count > 1 && self->slots[each->operands[0]])
      guard_chain(self, &code, each);
    *APPEND(code) = each;
  }
  function->body = code;
}

static bool varies(const guard *self, uint32_t id) {
  return id < self->known && self->varies[id];
}

/* Whether an instruction gives a descriptor, or a pointer into one. */
static bool gives_descriptor(const module *module, const instruction *each) {
  SpvOp type = each->type ? module_find(module, each->type)->op : SpvOpNop;
  return each->op != SpvOpFunctionCall && (type == SpvOpTypePointer || type == SpvOpTypeImage ||
                                           type == SpvOpTypeSampler || type == SpvOpTypeSampledImage);
}

/* True if it marked something new. */
static bool spread_from_operands(guard *self, const instruction *user) {
  bool found = false;
  for (uint32_t i = 0; i < user->count; i++) {
    if (!user->is_id[i] || !varies(self, user->operands[i]))
      continue;
    const instruction *taker = user;
    if (user->op == SpvOpFunctionCall)
      taker = module_find(self->module, user->operands[0])->body.items[i - 1];
    if (gives_descriptor(self->module, taker) && !self->varies[taker->id])
      found = self->varies[taker->id] = true;
  }
  return found;
}

static void mark_nonuniform(guard *self) {
  spread(self, spread_from_operands);
  for (uint32_t id = 1; id < self->known; id++)
    if (self->varies[id] && !instruction_decoration(module_find(self->module, id), SpvDecorationNonUniform))
      instruction_decorate(module_find(self->module, id), LITERALS(SpvDecorationNonUniform));
}

static bool is_array_of_descriptors(const variable *candidate) {
  return !candidate->dropped && spvc_type_get_num_array_dimensions(candidate->type) &&
         candidate->resource != SPVC_RESOURCE_TYPE_STAGE_INPUT &&
         candidate->resource != SPVC_RESOURCE_TYPE_STAGE_OUTPUT;
}

weft_status guard_indexes(build *build, stage *stage) {
  guard self = {.known = stage->words[SPIRV_BOUND_WORD]};
  self.slots = NEW(program_slot *, self.known);
  bool has_arrays = false;
  for (variable *each = stage->variables.items; each != END(stage->variables); each++)
    if (is_array_of_descriptors(each)) {
      self.slots[each->id] = first_slot_of(build, each);
      has_arrays = true;
    }
  if (!has_arrays)
    return WEFT_OK;
  TRY(stage_read(build, stage, &self.module));
  self.lengths = NEW(uint32_t, build->binding_count);
  self.varies = NEW(bool, self.known);
  spread(&self, alias_operands);
  FOR_EACH_INSTRUCTION(function, self.module->functions)
    guard_function(&self, function);
  if (!self.changed)
    return WEFT_OK;
  mark_nonuniform(&self);
  return stage_write(build, stage, self.module);
}
