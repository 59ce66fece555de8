/* The code by which one filter's result reaches another: round.comp, before the store and after the fetch.
 * It stays idle unless a specialization constant says how to round. */
#include "shader/worker/filter/filter.h"

#include "shader/worker/spirv/link.h"
#include "shader/worker/translate.h"

#include <string.h>

#define ROUND "weft_round"

/* round.comp, which the build makes a string of. */
extern const char FILTER_ROUND_SOURCE[];

/* It is compiled once, and its words last as long as the process. */
static const module *rounding_module(void) {
  static spirv_words kept;
  if (!kept.words) {
    translation result;
    if (translate(STAGE_COMPUTE, FILTER_ROUND_SOURCE, true, &result, NULL) != WEFT_OK)
      abort();
    size_t bytes = result.binary.count * sizeof(uint32_t);
    kept.words = memcpy(need(malloc(bytes)), result.binary.words, bytes);
    kept.count = result.binary.count;
  }
  return need(module_read(kept));
}

static uint32_t bits_type(module *module) {
  return module_type(module, SpvOpTypeVector, MIXED(2, module_uint_type(module), 4));
}

static uint32_t emit_cast(module *module, instruction_list *code, uint32_t type, uint32_t value) {
  SpvOp op = module_find(module, value)->type == type ? SpvOpCopyObject : SpvOpBitcast;
  return module_emit(module, code, op, type, IDS(value));
}

static uint32_t pass_block(const module *module) {
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassPushConstant)
      return global->id;
  abort();
}

static uint32_t emit_pass_member(module *module, instruction_list *code, uint32_t index) {
  uint32_t block = pass_block(module);
  uint32_t type = module_pointee(module, module_find(module, block))->operands[index];
  uint32_t pointer = module_pointer_type(module, SpvStorageClassPushConstant, type);
  uint32_t member =
      module_emit(module, code, SpvOpAccessChain, pointer, IDS(block, module_uint(module, index)));
  return module_emit(module, code, SpvOpLoad, type, IDS(member));
}

uint32_t filter_emit_size(module *module, instruction_list *code) {
  return emit_pass_member(module, code, PASS_BLOCK_SIZE);
}

uint32_t filter_emit_width(module *module, instruction_list *code) {
  uint32_t threads = emit_pass_member(module, code, PASS_BLOCK_THREADS);
  return module_emit(module, code, SpvOpCompositeExtract, module_uint_type(module), MIXED(2, threads, 0));
}

uint32_t filter_emit_fetch(module *module, instruction_list *code, uint32_t sampled, uint32_t texel) {
  const instruction *function = instruction_named(module->functions, FILTER_PIXEL);
  uint32_t pixel = module_emit(module, code, SpvOpFunctionCall, function->type, IDS(function->id));
  uint32_t image_type = module_find(module, module_find(module, sampled)->type)->operands[0];
  uint32_t image = module_emit(module, code, SpvOpImage, image_type, IDS(sampled));
  uint32_t int_type = module_type(module, SpvOpTypeInt, LITERALS(32, 1));
  uint32_t level = module_share(module, instruction_create(SpvOpConstant, int_type, LITERALS(0)));
  return module_emit(module, code, SpvOpImageFetch, texel,
                     MIXED(4, image, pixel, SpvImageOperandsLodMask, level));
}

uint32_t handover_add_constant(handover *self, uint32_t *number) {
  *number = self->next_constant++;
  instruction *constant = instruction_create(SpvOpSpecConstant, module_uint_type(self->module), LITERALS(0));
  instruction_decorate(constant, LITERALS(SpvDecorationSpecId, *number));
  return module_share(self->module, constant);
}

/* `mark` names the bits as they go in. */
static uint32_t emit_round(handover *self, instruction_list *code, uint32_t texel, uint32_t rounding,
                           const char *mark) {
  module *module = self->module;
  uint32_t bits = emit_cast(module, code, bits_type(module), texel);
  instruction_set_name(module_find(module, bits), mark);
  uint32_t width = filter_emit_width(module, code);
  uint32_t rounded = module_emit(module, code, SpvOpFunctionCall, bits_type(module),
                                 IDS(self->round, bits, rounding, width));
  return emit_cast(module, code, module_find(module, texel)->type, rounded);
}

static bool writes_target(const module *module, const instruction *write) {
  if (write->op != SpvOpImageWrite)
    return false;
  const instruction *image = module_find(module, write->operands[0]);
  return image->op == SpvOpLoad &&
         !strcmp(instruction_name(module_find(module, image->operands[0])), FILTER_TARGET);
}

void handover_link(handover *self) {
  linker linker = {.whole = self->module};
  linker_add(&linker, rounding_module(), &(weft_symbol){.name = ROUND, .link_name = ROUND}, 1);
  self->round = linker_export(&linker, ROUND);
}

void handover_round_result(handover *self, program_filter *filter) {
  module *module = self->module;
  uint32_t rounding = handover_add_constant(self, &filter->rounding_id);
  FOR_EACH_INSTRUCTION(function, module->functions) {
    instruction_list code = {0};
    FOR_EACH_INSTRUCTION(each, function->body) {
      if (writes_target(module, each))
        each->operands[2] = emit_round(self, &code, each->operands[2], rounding, FILTER_RESULT);
      *APPEND(code) = each;
    }
    function->body = code;
  }
}

uint32_t handover_receive(handover *self, const instruction *sampler, uint32_t texel, uint32_t rounding) {
  module *module = self->module;
  uint32_t sampled =
      module_emit(module, &self->start, SpvOpLoad, module_pointee(module, sampler)->id, IDS(sampler->id));
  uint32_t fetched = filter_emit_fetch(module, &self->start, sampled, texel);
  uint32_t rounded = emit_round(self, &self->start, fetched, rounding, FILTER_RECEIVED);
  uint32_t variable = module_add_variable(module, SpvStorageClassPrivate, texel)->id;
  module_emit(module, &self->start, SpvOpStore, 0, IDS(variable, rounded));
  return variable;
}

/* The fetches come even before the initializers of globals, which may read them. */
void handover_finish(handover *self) {
  instruction *main = self->module->main;
  instruction_list code = {0};
  FOR_EACH_INSTRUCTION(each, main->body) {
    if (each->op != SpvOpLabel && each->op != SpvOpVariable) {
      FOR_EACH_INSTRUCTION(first, self->start)
        *APPEND(code) = first;
      self->start.count = 0;
    }
    *APPEND(code) = each;
  }
  main->body = code;
  module_prune(self->module);
}
