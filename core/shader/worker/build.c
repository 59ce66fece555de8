#include "shader/worker/build.h"

#include "shader/worker/pointers.h"

weft_status stage_read(build *build, const stage *stage, module **read) {
  *read = module_read(stage_words(stage));
  if (!*read)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader has SPIR-V that Weft cannot edit",
                stage_name(stage));
  return WEFT_OK;
}

void stage_set_words(stage *stage, spirv_words binary) {
  stage->words = binary.words;
  stage->word_count = binary.count;
}

weft_status stage_write(build *build, stage *stage, const module *edited) {
  stage_set_words(stage, module_write(edited));
  return validate_spirv(build, stage);
}

/* What glslang makes may be valid only once it has been rewritten. */
static weft_status follow(build *build, stage *stage) {
  module *module;
  TRY(stage_read(build, stage, &module));
  stage->rows = widen_rows(module);
  if (move_push_constants(module) || stage->rows)
    stage_set_words(stage, module_write(module));
  stage->usages = module_usage(module);
  return WEFT_OK;
}

static weft_status reflect(build *build, stage *stage) {
  TRY(follow(build, stage));
  TRY(reflect_variables(build, stage));
  TRY(refuse_stray_varyings(build, stage));
  TRY(reflect_constants(build, stage));
  TRY(follow_pointers(build, stage));
  TRY(add_slots(build, stage));
  TRY(pair_samplers(build, stage));
  TRY(reflect_built_ins(build, stage));
  TRY(reflect_execution(build, stage));
  return reflect_meshing(build, stage);
}

/* Gives the stages' inputs and outputs their locations, and writes all the numbers into their words. */
static weft_status connect(build *build, stage_mask present) {
  stage *taker = &(stage){0};
  FOR_EACH_STAGE(which, present)
    if (STAGE_TRAITS[which].writes_targets)
      taker = &build->stages[which];
  TRY(match_varyings(build, &build->stages[leading_stage(present)], taker));
  TRY(place_outputs(build, taker));
  TRY(connect_meshing(build));
  FOR_EACH_STAGE(which, present) {
    TRY(rewrite(build, &build->stages[which]));
    TRY(guard_indexes(build, &build->stages[which]));
  }
  TRY(share_samplers(build));
  FOR_EACH_STAGE(which, present)
    TRY(read_needs(build, &build->stages[which]));
  return WEFT_OK;
}

weft_status build_from_modules(build *build, const weft_module *modules, uint32_t count) {
  stage_mask present = 0;
  for (uint32_t i = 0; i < count; i++)
    present |= 1u << modules[i].stage;
  if (pipeline_made_of(present) == PIPELINE_NONE)
    return fail(
        &build->error, WEFT_BAD_VALUE, NOWHERE,
        "a shader is either a compute stage, or a vertex or a mesh stage with an optional fragment stage");
  FOR_EACH_STAGE(which, present) {
    stage *stage = &build->stages[which];
    stage->which = which;
    TRY(assemble(build, stage, modules, count));
    TRY(reflect(build, stage));
  }
  add_aliases(build);
  return connect(build, present);
}

weft_status build_from_fused(build *build, const module *fused) {
  spirv_words binary = module_write(fused);
  stage *stage = &build->stages[STAGE_COMPUTE];
  *stage =
      (struct stage){.which = STAGE_COMPUTE, .text = "", .words = binary.words, .word_count = binary.count};
  TRY(reflect(build, stage));
  return connect(build, 1u << STAGE_COMPUTE);
}
