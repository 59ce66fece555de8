/* One entry point of a module that may have several. */
#include "shader/worker/foreign/foreign.h"

#include <string.h>

static const struct {
  SpvExecutionModel model;
  const char *name;
} FOREIGN_STAGES[] = {
    {SpvExecutionModelGeometry, "geometry"},
    {SpvExecutionModelTessellationControl, "tessellation control"},
    {SpvExecutionModelTessellationEvaluation, "tessellation evaluation"},
    {SpvExecutionModelRayGenerationKHR, "ray generation"},
    {SpvExecutionModelIntersectionKHR, "ray intersection"},
    {SpvExecutionModelAnyHitKHR, "ray any-hit"},
    {SpvExecutionModelClosestHitKHR, "ray closest-hit"},
    {SpvExecutionModelMissKHR, "ray miss"},
    {SpvExecutionModelCallableKHR, "callable"},
};

/* An OpEntryPoint has its model, its function, and then its name. */
static const char *name_of(const uint32_t *entry) {
  return (const char *)(entry + 3);
}

/* NULL if it is not one of Weft's. */
static const char *own_stage(const uint32_t *entry) {
  for (program_stage stage = 0; stage < STAGE_COUNT; stage++)
    if (STAGE_TRAITS[stage].execution_model == entry[1])
      return STAGE_TRAITS[stage].name;
  return NULL;
}

static const char *stage_of(const uint32_t *entry) {
  for (size_t i = 0; i < COUNT_OF(FOREIGN_STAGES); i++)
    if (FOREIGN_STAGES[i].model == entry[1])
      return FOREIGN_STAGES[i].name;
  return own_stage(entry) ? own_stage(entry) : "vendor's own";
}

static const char *entries_on_offer(spirv_words binary) {
  const char *text = "";
  FOR_EACH_IN_WORDS(at, binary)
  if (words_opcode(at) == SpvOpEntryPoint)
    text = TEXT("%s%s\"%s\" (%s)", text, text[0] ? ", " : "", name_of(at), stage_of(at));
  return text[0] ? text : "none";
}

static weft_status refuse(spirv_words binary, program_stage stage, const char *name, weft_error *error) {
  const uint32_t *foreign = NULL;
  bool has_own = false;
  FOR_EACH_IN_WORDS(at, binary)
  if (words_opcode(at) == SpvOpEntryPoint && (!name || !strcmp(name_of(at), name))) {
    has_own |= own_stage(at) != NULL;
    foreign = at;
  }
  if (foreign && !has_own)
    return fail(error, WEFT_UNSUPPORTED, NOWHERE, "\"%s\" is a %s shader, a stage that Weft does not run",
                name_of(foreign), stage_of(foreign));
  return fail(error, WEFT_SHADER, NOWHERE, "the module has no %s entry point%s; it has %s",
              STAGE_TRAITS[stage].name, name ? TEXT(" called \"%s\"", name) : "", entries_on_offer(binary));
}

weft_status entry_choose(spirv_words binary, program_stage stage, const char *name, const uint32_t **entry,
                         weft_error *error) {
  uint32_t count = 0;
  FOR_EACH_IN_WORDS(at, binary) {
    if (words_opcode(at) != SpvOpEntryPoint || at[1] != STAGE_TRAITS[stage].execution_model)
      continue;
    *entry = at;
    if (!strcmp(name_of(at), name ? name : "main"))
      return WEFT_OK;
    count++;
  }
  if (name || !count)
    return refuse(binary, stage, name, error);
  if (count > 1)
    return fail(error, WEFT_SHADER, NOWHERE,
                "the module has several %s entry points, so name one with `entry`; it has %s",
                STAGE_TRAITS[stage].name, entries_on_offer(binary));
  return WEFT_OK;
}

static void mark_operands(const instruction *user, bool *marks) {
  marks[user->type] = true;
  for (uint32_t i = 0; i < user->count; i++)
    if (user->is_id[i])
      marks[user->operands[i]] = true;
}

/* A resource that this entry point does not use stays declared, since one `bind` may serve them all. */
static bool belongs_to_an_entry(const instruction *global) {
  if (global->op != SpvOpVariable)
    return false;
  uint32_t storage = global->operands[0];
  return storage != SpvStorageClassUniformConstant && storage != SpvStorageClassUniform &&
         storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassPushConstant;
}

/* The capabilities that a stage of another kind brings, and that no device needs for this one. */
static void drop_other_stages(module *module) {
  static const SpvCapability of_stages[] = {SpvCapabilityGeometry, SpvCapabilityTessellation,
                                            SpvCapabilityMeshShadingEXT, SpvCapabilityRayTracingKHR};
  for (size_t i = 0; i < COUNT_OF(of_stages); i++) {
    if (!module_requires(module, of_stages[i]))
      continue;
    module_release(module, of_stages[i]);
    module_require(module, SpvCapabilityShader); /* which each of them implies */
    if (spirv_objection(module_write(module), &(spirv_layouts){0}))
      module_require(module, of_stages[i]);
  }
}

void entry_isolate(module *module) {
  module_prune(module);
  bool *named = NEW(bool, module->ids.count);
  mark_operands(module->entry, named);
  FOR_EACH_INSTRUCTION(function, module->functions)
    FOR_EACH_INSTRUCTION(each, function->body)
      mark_operands(each, named);
  instruction_list kept = {0};
  FOR_EACH_INSTRUCTION(global, module->globals)
    if (named[global->id] || !belongs_to_an_entry(global))
      *APPEND(kept) = global;
  module->globals = kept;
  drop_other_stages(module);
}

/* Reflection reads the sides from LocalSize, and the constants that may replace them from WorkgroupSize. */
static bool settle_sides(module *module, instruction *mode) {
  uint32_t sides[3], vector_type = 0;
  bool specialized = false;
  for (int i = 0; i < 3; i++) {
    const instruction *side = module_find(module, mode->operands[i + 1]);
    if (side->op != SpvOpConstant && side->op != SpvOpSpecConstant)
      return false;
    sides[i] = side->operands[0];
    specialized |= side->op == SpvOpSpecConstant;
    vector_type = module_type(module, SpvOpTypeVector, MIXED(2, side->type, 3));
  }
  FOR_EACH_INSTRUCTION(global, module->globals) {
    const instruction *built_in = instruction_decoration(global, SpvDecorationBuiltIn);
    specialized &= !built_in || built_in->operands[1] != SpvBuiltInWorkgroupSize;
  }
  if (specialized) {
    uint32_t size = module_emit(module, &module->globals, SpvOpSpecConstantComposite, vector_type,
                                (operand_list){mode->operands + 1, 3, 0});
    instruction_decorate(module_find(module, size), LITERALS(SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
  }
  instruction_become(mode, SpvOpExecutionMode,
                     LITERALS(SpvExecutionModeLocalSize, sides[0], sides[1], sides[2]));
  return true;
}

bool entry_settle_workgroup(module *module) {
  FOR_EACH_INSTRUCTION(mode, module->modes)
    if (mode->operands[0] == SpvExecutionModeLocalSizeId)
      return settle_sides(module, mode);
  return true;
}
