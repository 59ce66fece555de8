/* Finds the values that a driver may be able to work out as it compiles, once it has inlined the calls and
 * unrolled the loops. It errs towards yes: a variable counts if anything that is ever stored in it does. */
#include "shader/worker/filter/filter.h"

typedef struct finder {
  const module *module;
  bool *foldable; /* by id; of a variable or a parameter, what it holds; of a function, what it returns */
  bool has_grown;
} finder;

/* The variable or the parameter that a pointer leads into; any other id itself. */
static uint32_t root_of(const finder *self, uint32_t id) {
  while (module_find(self->module, id)->op == SpvOpAccessChain)
    id = module_find(self->module, id)->operands[0];
  return id;
}

static void mark(finder *self, uint32_t id) {
  self->has_grown |= !self->foldable[id];
  self->foldable[id] = true;
}

static void flow(finder *self, uint32_t from, uint32_t to) {
  if (self->foldable[root_of(self, from)])
    mark(self, root_of(self, to));
}

static void follow_call(finder *self, const instruction *call) {
  const instruction *function = module_find(self->module, call->operands[0]);
  for (uint32_t i = 1; i < call->count; i++) {
    uint32_t parameter = function->body.items[i - 1]->id;
    flow(self, call->operands[i], parameter);
    /* An `out` parameter. */
    if (module_find(self->module, call->operands[i])->op == SpvOpVariable)
      flow(self, parameter, call->operands[i]);
  }
  flow(self, function->id, call->id);
}

static bool has_only_foldable_operands(const finder *self, const instruction *each) {
  for (uint32_t i = 0; i < each->count; i++)
    if (each->is_id[i] && !self->foldable[each->operands[i]])
      return false;
  return true;
}

/* Labels have no operands, and so count as foldable to the OpPhi that names them. */
static void follow(finder *self, const instruction *function, const instruction *each) {
  bool holds_a_value = each->op == SpvOpVariable || each->op == SpvOpFunctionParameter;
  if (each->op == SpvOpStore)
    flow(self, each->operands[1], each->operands[0]);
  else if (each->op == SpvOpReturnValue)
    flow(self, each->operands[0], function->id);
  else if (each->op == SpvOpFunctionCall)
    follow_call(self, each);
  else if (each->op == SpvOpVariable && each->count > 1)
    flow(self, each->operands[1], each->id);
  else if (each->id && !holds_a_value && has_only_foldable_operands(self, each))
    mark(self, each->id);
}

const bool *filter_find_foldable(const module *module) {
  finder self = {.module = module, .foldable = NEW(bool, module->ids.count)};
  FOR_EACH_INSTRUCTION(global, module->globals)
    self.foldable[global->id] = global->op != SpvOpVariable || global->count > 1;
  do {
    self.has_grown = false;
    FOR_EACH_INSTRUCTION(function, module->functions)
      FOR_EACH_INSTRUCTION(each, function->body)
        follow(&self, function, each);
  } while (self.has_grown);
  return self.foldable;
}
