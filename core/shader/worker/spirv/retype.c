/* Changing the types of global variables. */
#include "shader/worker/spirv/module.h"

typedef struct retyping {
  module *module;
  LIST(bool) changed; /* by id */
} retyping;

static bool has_changed(const retyping *self, uint32_t id) {
  return id < self->changed.count && self->changed.items[id];
}

static void set_type(retyping *self, instruction *value, uint32_t type) {
  if (value->type == type)
    return;
  value->type = type;
  while (self->changed.count <= value->id)
    *APPEND(self->changed) = false;
  self->changed.items[value->id] = true;
}

static void retype_chain(retyping *self, instruction *chain, const instruction *base) {
  module *module = self->module;
  instruction *pointee = module_pointee(module, base);
  if (module_element(module, pointee)->op != SpvOpTypeImage)
    pointee = module_pointee(module, chain);
  else
    for (uint32_t i = 1; i < chain->count; i++)
      pointee = module_find(module, pointee->operands[0]);
  SpvStorageClass storage = module_find(module, base->type)->operands[0];
  set_type(self, chain, module_pointer_type(module, storage, pointee->id));
}

/* The copy joins the module's functions, and is gone through in its turn. */
static void retype_call(retyping *self, instruction *call) {
  module *module = self->module;
  bool differs = false;
  for (uint32_t i = 1; i < call->count; i++)
    differs |= has_changed(self, call->operands[i]);
  if (!differs)
    return;
  const instruction *original = module_find(module, call->operands[0]);
  call->operands[0] = module_reserve_id(module);
  instruction *copy = function_copy(module, original, call->operands[0], NEW(uint32_t, module->ids.count));
  uint32_t *signature = NEW(uint32_t, call->count);
  signature[0] = copy->type;
  for (uint32_t i = 1; i < call->count; i++) {
    signature[i] = module_find(module, call->operands[i])->type;
    set_type(self, copy->body.items[i - 1], signature[i]);
  }
  copy->operands[1] = module_type(module, SpvOpTypeFunction, (operand_list){signature, call->count, 0});
}

static void retype(retyping *self, instruction *each) {
  if (each->op == SpvOpFunctionCall)
    retype_call(self, each);
  if (!each->count || !each->is_id[0] || !has_changed(self, each->operands[0]))
    return;
  const instruction *source = module_find(self->module, each->operands[0]);
  if (instruction_is_access_chain(each))
    retype_chain(self, each, source);
  else if (each->op == SpvOpCopyObject)
    set_type(self, each, source->type);
  else if (each->op == SpvOpLoad)
    set_type(self, each, module_pointee(self->module, source)->id);
}

/* A variable must come after its type, which may be new. */
static void retype_variables(retyping *self, const uint32_t *types) {
  module *module = self->module;
  instruction_list others = {0}, moved = {0};
  FOR_EACH_INSTRUCTION(global, module->globals)
    *(global->op == SpvOpVariable && types[global->id] ? APPEND(moved) : APPEND(others)) = global;
  module->globals = others;
  module->shared_count = 0;
  FOR_EACH_INSTRUCTION(variable, moved) {
    set_type(self, variable, types[variable->id]);
    variable->operands[0] = module_find(module, variable->type)->operands[0];
    *APPEND(module->globals) = variable;
  }
}

void module_retype(module *module, const uint32_t *types) {
  retyping self = {.module = module};
  retype_variables(&self, types);
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      retype(&self, each);
  module_prune(module);
}

void module_move_variable(module *module, const instruction *variable, SpvStorageClass storage) {
  uint32_t pointer = module_pointer_type(module, storage, module_pointee(module, variable)->id);
  uint32_t *types = NEW(uint32_t, module->ids.count);
  types[variable->id] = pointer;
  module_retype(module, types);
}
