#include "shader/worker/filter/filter.h"

/* Past this many copied instructions, calls stay as they are, and their reads are judged together. */
enum { MOST_COPIED = 250000 };

typedef enum verdict { UNKNOWN, READS_NONE, READS_SAMPLER } verdict;

typedef struct separator {
  module *module;
  uint8_t *verdicts; /* by the id of an original function */
  uint32_t *ids;     /* for function_copy; zero between copies */
  uint32_t copied;
} separator;

static bool is_sampler_pointer(const module *module, const instruction *pointer) {
  const instruction *pointee = module_pointee(module, pointer);
  if (pointee->op == SpvOpTypeArray)
    pointee = module_find(module, pointee->operands[0]);
  return pointee->op == SpvOpTypeSampledImage;
}

static bool is_global_sampler(const module *module, uint32_t id) {
  const instruction *value = module_find(module, id);
  return value->op == SpvOpVariable && is_sampler_pointer(module, value);
}

static bool reads_sampler(separator *self, const instruction *function) {
  if (self->verdicts[function->id] == UNKNOWN) {
    bool reads = false;
    FOR_EACH_INSTRUCTION(each, function->body) {
      if (each->op == SpvOpFunctionCall)
        reads |= reads_sampler(self, module_find(self->module, each->operands[0]));
      else if (each->op == SpvOpLoad)
        reads |= module_find(self->module, each->type)->op == SpvOpTypeSampledImage;
    }
    self->verdicts[function->id] = reads ? READS_SAMPLER : READS_NONE;
  }
  return self->verdicts[function->id] == READS_SAMPLER;
}

/* Takes the global samplers out of the call, and their parameters out of a shallow copy of the callee. */
static instruction without_samplers(separator *self, instruction *call, const instruction *callee) {
  instruction trimmed = *callee;
  trimmed.body = (instruction_list){0};
  uint32_t *types = NEW(uint32_t, call->count), kept = 1;
  types[0] = callee->type;
  FOR_EACH_INSTRUCTION(each, callee->body) {
    uint32_t argument = each->op == SpvOpFunctionParameter ? call->operands[1 + each_index] : 0;
    if (argument && is_global_sampler(self->module, argument)) {
      self->ids[each->id] = argument;
      continue;
    }
    *APPEND(trimmed.body) = each;
    if (argument) {
      types[kept] = each->type;
      call->operands[kept++] = argument;
    }
  }
  call->count = kept;
  self->ids[callee->operands[1]] =
      module_type(self->module, SpvOpTypeFunction, (operand_list){.words = types, .count = kept});
  return trimmed;
}

static instruction *copy_callee(separator *self, instruction *call, const instruction *callee) {
  instruction trimmed = without_samplers(self, call, callee);
  instruction *copy = function_copy(self->module, &trimmed, module_reserve_id(self->module), self->ids);
  self->ids[callee->operands[1]] = 0;
  FOR_EACH_INSTRUCTION(each, callee->body)
    self->ids[each->id] = 0;
  self->copied += callee->body.count;
  call->operands[0] = copy->id;
  return copy;
}

/* `caller` is main or a copy, so every function that it calls is still an original. */
static void separate(separator *self, const instruction *caller) {
  FOR_EACH_INSTRUCTION(each, caller->body) {
    const instruction *callee =
        each->op == SpvOpFunctionCall ? module_find(self->module, each->operands[0]) : NULL;
    if (callee && self->copied < MOST_COPIED && reads_sampler(self, callee))
      separate(self, copy_callee(self, each, callee));
  }
}

void filter_separate_calls(module *module) {
  separator self = {.module = module};
  self.verdicts = NEW(uint8_t, module->ids.count);
  self.ids = NEW(uint32_t, module->ids.count);
  separate(&self, module->main);
  module_prune(module);
}
