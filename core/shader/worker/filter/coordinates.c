/* Follows a filter's own uv and pixel through variables, swizzles and calls, component by component.
 *
 * The code is walked in order, into each call, and round each loop until nothing changes. What is known of a
 * value only ever gets weaker: a variable is the filter's uv at a load if every store walked so far has put
 * that there. No store that can come before the load is missed, so the result never claims too much. */
#include "shader/worker/filter/filter.h"

#include <string.h>

enum { COMPONENTS = 4, MOST_STEPS = 50000000 };

typedef enum meaning { UNSET, OTHER, UV_X, UV_Y, PIXEL_X, PIXEL_Y } meaning;

typedef struct meanings {
  uint8_t of[COMPONENTS];
} meanings;

static const meanings ALL_OTHER = {{OTHER, OTHER, OTHER, OTHER}};
static const meanings OWN_UV = {{UV_X, UV_Y, OTHER, OTHER}};
static const meanings OWN_PIXEL = {{PIXEL_X, PIXEL_Y, OTHER, OTHER}};

/* Besides the index of one component. */
enum { WHOLE = COMPONENTS, ANY_COMPONENT };

typedef struct pointer {
  uint32_t variable; /* 0 unless it points into a scalar or vector that is followed */
  uint32_t component;
} pointer;

typedef struct label_visit {
  uint32_t index; /* in its function's body */
  uint64_t changes;
} label_visit;

/* The arrays go by id. A variable's meanings are those of its contents, and a function's of its result. */
typedef struct tracker {
  const module *module;
  meanings *values;
  pointer *pointers;
  label_visit *labels;
  uint32_t uv_function, pixel_function;
  uint64_t changes, steps;
} tracker;

static void learn_component(tracker *self, uint32_t id, uint32_t component, uint8_t found) {
  uint8_t *known = &self->values[id].of[component];
  uint8_t weaker = (*known == UNSET || *known == found) && found != UNSET ? found : OTHER;
  self->changes += weaker != *known;
  *known = weaker;
}

static void learn(tracker *self, uint32_t id, meanings found) {
  for (uint32_t i = 0; i < COMPONENTS; i++)
    learn_component(self, id, i, found.of[i]);
}

/* 0 for anything but a scalar or a vector. */
static uint32_t type_width(const instruction *type) {
  if (type->op == SpvOpTypeVector)
    return type->operands[1];
  return type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat;
}

static uint32_t width_of(const tracker *self, uint32_t id) {
  return type_width(module_find(self->module, module_find(self->module, id)->type));
}

static void declare(tracker *self, const instruction *variable) {
  uint32_t storage = variable->operands[0];
  const instruction *built_in = instruction_decoration(variable, SpvDecorationBuiltIn);
  bool is_thread = built_in && built_in->operands[1] == SpvBuiltInGlobalInvocationId;
  bool is_own = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
  if (!(is_own || is_thread) || !type_width(module_pointee(self->module, variable)))
    return;
  self->pointers[variable->id] = (pointer){variable->id, WHOLE};
  if (is_thread || variable->count > 1)
    learn(self, variable->id, is_thread ? OWN_PIXEL : ALL_OTHER);
}

static void follow_chain(tracker *self, const instruction *chain) {
  pointer reached = self->pointers[chain->operands[0]];
  uint32_t index;
  bool plain = reached.component == WHOLE && chain->count == 2 &&
               module_constant(self->module, chain->operands[1], &index) && index < COMPONENTS;
  reached.component = plain ? index : ANY_COMPONENT;
  self->pointers[chain->id] = reached;
}

static meanings load(const tracker *self, pointer from) {
  meanings found = ALL_OTHER;
  if (from.variable && from.component == WHOLE)
    found = self->values[from.variable];
  else if (from.variable && from.component < COMPONENTS)
    found.of[0] = self->values[from.variable].of[from.component];
  return found;
}

static void store(tracker *self, pointer to, meanings stored) {
  if (to.variable && to.component < COMPONENTS)
    learn_component(self, to.variable, to.component, stored.of[0]);
  else if (to.variable)
    learn(self, to.variable, to.component == WHOLE ? stored : ALL_OTHER);
}

static meanings construct(const tracker *self, const instruction *construction) {
  meanings found = ALL_OTHER;
  uint32_t filled = 0;
  for (uint32_t i = 0; i < construction->count; i++)
    for (uint32_t part = 0; part < width_of(self, construction->operands[i]) && filled < COMPONENTS; part++)
      found.of[filled++] = self->values[construction->operands[i]].of[part];
  return found;
}

static meanings shuffle(const tracker *self, const instruction *shuffled) {
  meanings found = ALL_OTHER;
  uint32_t first_width = width_of(self, shuffled->operands[0]);
  for (uint32_t i = 0; i + 2 < shuffled->count && i < COMPONENTS; i++) {
    uint32_t picked = shuffled->operands[2 + i];
    if (picked < first_width)
      found.of[i] = self->values[shuffled->operands[0]].of[picked];
    else if (picked - first_width < COMPONENTS)
      found.of[i] = self->values[shuffled->operands[1]].of[picked - first_width];
  }
  return found;
}

static void walk(tracker *self, const instruction *function);

static meanings call(tracker *self, const instruction *calling) {
  const instruction *callee = module_find(self->module, calling->operands[0]);
  if (callee->id == self->uv_function || callee->id == self->pixel_function)
    return callee->id == self->uv_function ? OWN_UV : OWN_PIXEL;
  for (uint32_t i = 1; i < calling->count; i++) {
    uint32_t parameter = callee->body.items[i - 1]->id;
    self->pointers[parameter] = self->pointers[calling->operands[i]];
    learn(self, parameter, self->values[calling->operands[i]]);
  }
  walk(self, callee);
  return self->values[callee->id];
}

/* An instruction that is not understood may write through any pointer that it is given, as modf does. */
static meanings spoil(tracker *self, const instruction *unknown) {
  for (uint32_t i = 0; i < unknown->count; i++)
    if (unknown->is_id[i])
      store(self, self->pointers[unknown->operands[i]], ALL_OTHER);
  return ALL_OTHER;
}

static meanings evaluate(tracker *self, const instruction *step) {
  const uint32_t *operands = step->operands;
  meanings found = ALL_OTHER;
  switch (step->op) {
  case SpvOpLoad:
    return load(self, self->pointers[operands[0]]);
  case SpvOpFunctionCall:
    return call(self, step);
  case SpvOpVectorShuffle:
    return shuffle(self, step);
  case SpvOpCompositeConstruct:
    return width_of(self, step->id) ? construct(self, step) : found;
  case SpvOpCompositeExtract:
    if (width_of(self, operands[0]))
      found.of[0] = self->values[operands[0]].of[operands[1]];
    return found;
  case SpvOpBitcast:
    return width_of(self, step->id) == width_of(self, operands[0]) ? self->values[operands[0]] : found;
  default:
    return spoil(self, step);
  }
}

static void execute(tracker *self, const instruction *function, const instruction *step) {
  if (step->op == SpvOpVariable) {
    declare(self, step);
  } else if (step->op == SpvOpAccessChain) {
    follow_chain(self, step);
  } else if (step->op == SpvOpStore) {
    store(self, self->pointers[step->operands[0]], self->values[step->operands[1]]);
  } else if (step->op == SpvOpReturnValue) {
    learn(self, function->id, self->values[step->operands[0]]);
  } else if (step->op != SpvOpFunctionParameter) {
    meanings found = evaluate(self, step);
    if (step->id)
      learn(self, step->id, found);
  }
}

/* Where to go on after `index`: at an earlier label that it branches to, if anything has changed since. */
static uint32_t next_index(const tracker *self, const instruction *step, uint32_t index) {
  if (step->op != SpvOpBranch && step->op != SpvOpBranchConditional && step->op != SpvOpSwitch)
    return index + 1;
  uint32_t next = index + 1;
  for (uint32_t i = 0; i < step->count; i++) {
    if (!step->is_id[i] || module_find(self->module, step->operands[i])->op != SpvOpLabel)
      continue;
    label_visit visit = self->labels[step->operands[i]];
    if (visit.changes && visit.changes != self->changes && visit.index < next)
      next = visit.index;
  }
  return next;
}

static void walk(tracker *self, const instruction *function) {
  for (uint32_t index = 0; index < function->body.count && ++self->steps < MOST_STEPS;) {
    const instruction *step = function->body.items[index];
    if (step->op == SpvOpLabel)
      self->labels[step->id] = (label_visit){index, self->changes};
    else
      execute(self, function, step);
    index = next_index(self, step, index);
  }
}

static uint32_t function_named(const module *module, const char *name) {
  const instruction *function = instruction_named(module->functions, name);
  return function ? function->id : 0;
}

const coordinate *filter_find_coordinates(const module *module) {
  uint32_t bound = module->ids.count;
  tracker self = {.module = module, .changes = 1};
  self.values = NEW(meanings, bound);
  self.pointers = NEW(pointer, bound);
  self.labels = NEW(label_visit, bound);
  self.uv_function = function_named(module, FILTER_UV);
  self.pixel_function = function_named(module, FILTER_PIXEL);
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable)
      declare(&self, global);
  walk(&self, module->main);

  coordinate *found = NEW(coordinate, bound);
  for (uint32_t id = 0; self.steps < MOST_STEPS && id < bound; id++) {
    if (!memcmp(&self.values[id], &OWN_UV, 2))
      found[id] = COORDINATE_UV;
    else if (!memcmp(&self.values[id], &OWN_PIXEL, 2))
      found[id] = COORDINATE_PIXEL;
  }
  return found;
}
