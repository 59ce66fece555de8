/* Direct3D gives each element of a varying array a semantic of its own, so the other stage may read one
 * alone, or group them otherwise. This makes a variable of each. */
#include "shader/worker/hlsl/hlsl.h"

/* An array that has become private, and the elements that stand for it. */
typedef struct split {
  module *module;
  const instruction *array;
  SpvStorageClass storage;
  instruction_list elements;
} split;

static instruction *add_element(const split *self, uint32_t index, uint32_t locations) {
  uint32_t type = module_pointee(self->module, self->array)->operands[0];
  instruction *element = module_add_variable(self->module, self->storage, type);
  FOR_EACH_INSTRUCTION(note, self->array->notes)
    *APPEND(element->notes) = instruction_copy(note);
  instruction_set_name(element, TEXT("%s[%u]", instruction_name(self->array), index));
  instruction_decoration(element, SpvDecorationLocation)->operands[1] += index * locations;
  return element;
}

static void emit_copies(const split *self, instruction_list *code) {
  module *module = self->module;
  uint32_t type = module_pointee(module, self->array)->operands[0];
  uint32_t pointer = module_pointer_type(module, SpvStorageClassPrivate, type);
  bool is_input = self->storage == SpvStorageClassInput;
  for (uint32_t i = 0; i < self->elements.count; i++) {
    uint32_t outer = self->elements.items[i]->id;
    uint32_t inner =
        module_emit(module, code, SpvOpAccessChain, pointer, IDS(self->array->id, module_uint(module, i)));
    uint32_t value = module_emit(module, code, SpvOpLoad, type, IDS(is_input ? outer : inner));
    module_emit(module, code, SpvOpStore, 0, IDS(is_input ? inner : outer, value));
  }
}

/* Inputs are copied as main begins, and outputs wherever it returns. */
static void add_copies(const split *self) {
  instruction_list code = {0};
  bool has_begun = false;
  FOR_EACH_INSTRUCTION(each, self->module->main->body) {
    bool begins = !has_begun && each->op != SpvOpLabel && each->op != SpvOpVariable;
    has_begun |= begins;
    if (self->storage == SpvStorageClassInput ? begins : each->op == SpvOpReturn)
      emit_copies(self, &code);
    *APPEND(code) = each;
  }
  self->module->main->body = code;
}

static uint32_t length_of(const module *module, const instruction *type) {
  uint32_t length = 0;
  return type->op == SpvOpTypeArray && module_constant(module, type->operands[1], &length) ? length : 0;
}

static uint32_t locations_of(const module *module, const instruction *type) {
  if (type->op == SpvOpTypeArray)
    return length_of(module, type) * locations_of(module, module_find(module, type->operands[0]));
  return type->op == SpvOpTypeMatrix ? type->operands[1] : 1;
}

instruction_list hlsl_split_array(module *module, instruction *array) {
  enum { MOST_LOCATIONS = 32 }; /* more are refused later */
  split self = {.module = module, .array = array, .storage = array->operands[0]};
  const instruction *type = module_pointee(module, array);
  uint32_t length = length_of(module, type), locations = locations_of(module, type);
  if (!length || length > MOST_LOCATIONS || locations > MOST_LOCATIONS)
    return self.elements;
  for (uint32_t i = 0; i < length; i++)
    *APPEND(self.elements) = add_element(&self, i, locations / length);
  array->notes = (instruction_list){0};
  module_move_variable(module, array, SpvStorageClassPrivate);
  add_copies(&self);
  return self.elements;
}
