/* Sorts a filter's uses of its samplers, and gives each read of its own pixel two more ways to get its value:
 * a fetch, and the texel that was handed over. Specialization constants choose, once the graph knows what is
 * bound, and the driver drops the ways that are not taken. */
#include "shader/worker/filter/filter.h"

#include "base/number.h"

#include <string.h>

/* Fusion saves a store and a fetch, which take as long as a few hundred operations, and strict.c makes a
 * filter's arithmetic up to a quarter slower. So past this it would be a loss. */
enum { MOST_OPERATIONS = 1000 };

typedef enum use_kind { USE_ELSEWHERE, USE_OWN_SAMPLE, USE_OWN_FETCH, USE_SIZE } use_kind;

/* Where a pointer, a sampler or an image comes from. */
typedef struct provenance {
  const instruction *variable; /* NULL if it is of no global sampler */
  uint32_t index;              /* the id of its index, in an array */
} provenance;

/* The ids of what a sampler has been given so far. */
typedef struct additions {
  uint32_t exact, rounding, received;
} additions;

/* The arrays go by the ids that the module had before any edit. */
typedef struct editor {
  module *module;
  handover handover;
  bool fusible;
  const coordinate *coordinates;
  provenance *provenances;
  uint8_t *uses; /* a use_kind for each instruction that is given a sampler */
  program_reads *reads;
  additions *added;
} editor;

/* A fragment shader samples level 0 as a compute shader does, and not by its derivatives. */
static void fix_level(module *module, instruction *sample) {
  bool compares =
      sample->op == SpvOpImageSampleDrefImplicitLod || sample->op == SpvOpImageSampleProjDrefImplicitLod;
  if (!compares && sample->op != SpvOpImageSampleImplicitLod && sample->op != SpvOpImageSampleProjImplicitLod)
    return;
  uint32_t mask_at = compares ? 3 : 2, words[8];
  uint32_t mask = sample->count > mask_at ? sample->operands[mask_at] : 0;
  uint32_t count = mask_at + 1;
  memcpy(words, sample->operands, mask_at * sizeof(uint32_t));
  words[mask_at] = (mask & ~(uint32_t)SpvImageOperandsBiasMask) | SpvImageOperandsLodMask;
  /* A bias stands where a level would, and is one when it is added to 0. */
  if (!(mask & SpvImageOperandsBiasMask)) {
    uint32_t float_type = module_type(module, SpvOpTypeFloat, LITERALS(32));
    words[count++] = module_share(module, instruction_create(SpvOpConstant, float_type, LITERALS(0)));
  }
  for (uint32_t i = mask_at + 1; i < sample->count && count < COUNT_OF(words); i++)
    words[count++] = sample->operands[i];
  /* Each opcode with an implicit level is followed by its explicit twin. */
  instruction_become(sample, sample->op + 1, (operand_list){words, count, 1u << mask_at});
}

/* In a compute shader glslang gives a read with a bias the level 0 as well, which is not valid. */
static void fix_bias(instruction *sample) {
  bool compares =
      sample->op == SpvOpImageSampleDrefExplicitLod || sample->op == SpvOpImageSampleProjDrefExplicitLod;
  if (!compares && sample->op != SpvOpImageSampleExplicitLod && sample->op != SpvOpImageSampleProjExplicitLod)
    return;
  uint32_t mask_at = compares ? 3 : 2;
  if (!(sample->operands[mask_at] & SpvImageOperandsBiasMask))
    return;
  sample->operands[mask_at] &= ~(uint32_t)SpvImageOperandsBiasMask;
  sample->count--;
  for (uint32_t i = mask_at + 2; i < sample->count; i++)
    sample->operands[i] = sample->operands[i + 1];
}

/* The type of its image, if it is a sampler or an array of them; else NULL. */
static const instruction *image_type_of(const module *module, const instruction *variable) {
  const instruction *type = module_pointee(module, variable);
  if (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
    type = module_find(module, type->operands[0]);
  return type->op == SpvOpTypeSampledImage ? module_find(module, type->operands[0]) : NULL;
}

/* After its sampled type come its dimension, and whether it has depth, layers and samples. */
static bool is_flat(const instruction *image_type) {
  const uint32_t *traits = image_type->operands;
  return traits[1] == SpvDim2D && !traits[2] && !traits[3] && !traits[4];
}

static bool is_zero(const module *module, uint32_t id) {
  uint32_t bits;
  return module_constant(module, id, &bits) && bits == 0;
}

static bool reads_level_zero(const module *module, const instruction *read) {
  const uint32_t harmless = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;
  return read->count == 4 && (read->operands[2] & ~harmless) == SpvImageOperandsLodMask &&
         is_zero(module, read->operands[3]);
}

static use_kind kind_of(const editor *self, const instruction *use, const instruction *variable) {
  const module *module = self->module;
  if (!is_flat(image_type_of(module, variable)))
    return USE_ELSEWHERE;
  if (use->op == SpvOpImageQuerySizeLod && is_zero(module, use->operands[1]))
    return USE_SIZE;
  if ((use->op != SpvOpImageSampleExplicitLod && use->op != SpvOpImageFetch) ||
      !reads_level_zero(module, use))
    return USE_ELSEWHERE;
  coordinate place = self->coordinates[use->operands[1]];
  if (use->op == SpvOpImageFetch)
    return place == COORDINATE_PIXEL ? USE_OWN_FETCH : USE_ELSEWHERE;
  return place == COORDINATE_UV ? USE_OWN_SAMPLE : USE_ELSEWHERE;
}

static void note_use(editor *self, const instruction *use, const instruction *variable) {
  use_kind kind = kind_of(self, use, variable);
  self->uses[use->id] = (uint8_t)kind;
  if (kind != USE_ELSEWHERE)
    return;
  program_reads *reads = &self->reads[variable->id];
  reads->own_pixel_only = false;
  if (use->op != SpvOpImageFetch && use->op != SpvOpImageQuerySizeLod && use->op != SpvOpImageQueryLevels)
    reads->by_sampler = true;
}

static void survey(editor *self, const instruction *each) {
  if (each->op == SpvOpLoad || each->op == SpvOpImage || each->op == SpvOpAccessChain) {
    self->provenances[each->id] = self->provenances[each->operands[0]];
    if (each->op == SpvOpAccessChain && each->count > 1)
      self->provenances[each->id].index = each->operands[1];
    return;
  }
  for (uint32_t i = 0; i < each->count; i++)
    if (each->is_id[i] && self->provenances[each->operands[i]].variable)
      note_use(self, each, self->provenances[each->operands[i]].variable);
}

static uint32_t emit_test(module *module, instruction_list *code, SpvOp op, uint32_t value, uint32_t other) {
  uint32_t bool_type = module_type(module, SpvOpTypeBool, NO_OPERANDS);
  return module_emit(module, code, op, bool_type, IDS(value, module_uint(module, other)));
}

/* See program_reads.exact_id. With all bits set, the test folds away even where the index is not constant. */
static uint32_t emit_is_exact(editor *self, instruction_list *code, provenance from) {
  module *module = self->module;
  additions *added = &self->added[from.variable->id];
  if (!added->exact)
    added->exact = handover_add_constant(&self->handover, &self->reads[from.variable->id].exact_id);
  uint32_t all = emit_test(module, code, SpvOpIEqual, added->exact, UINT32_MAX);
  if (!from.index)
    return all;
  uint32_t uint_type = module_uint_type(module);
  uint32_t shifted =
      module_emit(module, code, SpvOpShiftRightLogical, uint_type, IDS(added->exact, from.index));
  uint32_t bit = module_emit(module, code, SpvOpBitwiseAnd, uint_type, IDS(shifted, module_uint(module, 1)));
  uint32_t this_one = emit_test(module, code, SpvOpINotEqual, bit, 0);
  return module_emit(module, code, SpvOpLogicalOr, module_find(module, all)->type, IDS(all, this_one));
}

/* `use` has yet to be appended. It becomes a choice between `instead` and what it was, and keeps its id. */
static void offer(module *module, instruction_list *code, instruction *use, uint32_t test, uint32_t instead) {
  uint32_t before = module_define(module, code, instruction_copy(use), module_reserve_id(module));
  instruction_become(use, SpvOpSelect, IDS(test, instead, before));
}

static uint32_t emit_received(editor *self, instruction_list *code, const instruction *use,
                              const instruction *variable) {
  additions *added = &self->added[variable->id];
  if (!added->received)
    added->received = handover_receive(&self->handover, variable, use->type, added->rounding);
  return module_emit(self->module, code, SpvOpLoad, use->type, IDS(added->received));
}

static void edit_use(editor *self, instruction_list *code, instruction *use) {
  module *module = self->module;
  use_kind kind = self->uses[use->id];
  provenance from = self->provenances[use->operands[0]];
  if (kind == USE_OWN_SAMPLE) {
    uint32_t fetched = filter_emit_fetch(module, code, use->operands[0], use->type);
    offer(module, code, use, emit_is_exact(self, code, from), fetched);
  }
  program_reads *reads = &self->reads[from.variable->id];
  if (!self->fusible || !reads->own_pixel_only || from.index)
    return;
  additions *added = &self->added[from.variable->id];
  if (!added->rounding)
    added->rounding = handover_add_constant(&self->handover, &reads->rounding_id);
  uint32_t handed =
      kind == USE_SIZE ? filter_emit_size(module, code) : emit_received(self, code, use, from.variable);
  offer(module, code, use, emit_test(module, code, SpvOpINotEqual, added->rounding, 0), handed);
}

static void edit_function(editor *self, instruction *function) {
  instruction_list code = {0};
  FOR_EACH_INSTRUCTION(each, function->body) {
    if (each->id && self->uses[each->id] != USE_ELSEWHERE)
      edit_use(self, &code, each);
    *APPEND(code) = each;
  }
  function->body = code;
}

static uint32_t first_free_constant(const module *module) {
  uint32_t free_number = 1;
  FOR_EACH_INSTRUCTION(global, module->globals) {
    const instruction *number = instruction_decoration(global, SpvDecorationSpecId);
    if (number)
      free_number = MAX(free_number, number->operands[1] + 1);
  }
  return free_number;
}

static void survey_module(editor *self) {
  const module *module = self->module;
  uint32_t bound = module->ids.count;
  self->coordinates = filter_find_coordinates(module);
  self->provenances = NEW(provenance, bound);
  self->uses = NEW(uint8_t, bound);
  self->reads = NEW(program_reads, bound);
  self->added = NEW(additions, bound);
  FOR_EACH_INSTRUCTION(global, module->globals) {
    if (global->op == SpvOpVariable && image_type_of(module, global)) {
      self->provenances[global->id].variable = global;
      self->reads[global->id].own_pixel_only = true;
    }
  }
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      survey(self, each);
}

static bool has_pass_block(const module *module) {
  const instruction *block = instruction_named(module->globals, "WeftPass");
  return block && block->op == SpvOpTypeStruct && block->count > PASS_BLOCK_THREADS;
}

const program_reads *filter_prepare(module *module, program_filter *filter) {
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body) {
      fix_level(module, each);
      fix_bias(each);
    }
  if (!instruction_named(module->functions, FILTER_PIXEL) || !has_pass_block(module))
    return NULL;
  filter->understood = true;
  filter_effort effort = filter_count_effort(module);
  filter->fusible = effort.operations <= MOST_OPERATIONS && filter_is_fusible(module);
  filter->iterations = (uint32_t)MIN(effort.iterations, PROGRAM_UNBOUNDED);
  filter_separate_calls(module);

  editor self = {.module = module, .fusible = filter->fusible};
  self.handover = (handover){.module = module, .next_constant = first_free_constant(module)};
  uint32_t surveyed_ids = module->ids.count;
  survey_module(&self);
  /* The rounding's own functions are not among those surveyed, so they come in between. */
  instruction_list surveyed = module->functions;
  if (filter->fusible)
    handover_link(&self.handover);
  FOR_EACH_INSTRUCTION(function, surveyed)
    edit_function(&self, function);
  if (filter->fusible)
    handover_round_result(&self.handover, filter);
  handover_finish(&self.handover);
  program_reads *reads = NEW(program_reads, module->ids.count);
  return memcpy(reads, self.reads, surveyed_ids * sizeof *reads);
}
