/* A stage that came as SPIR-V. */
#include "shader/worker/build.h"
#include "shader/worker/foreign/foreign.h"

#include <string.h>

/* The rules of Vulkan that sound source can break, by their VUIDs. */
static const struct {
  const char *rule, *meaning;
} PLAIN_WORDS[] = {
    {"OpImageTexelPointer-04658", "has an atomic operation on an image that is not r32ui, r32i or r32f; give "
                                  "the image one of those formats"},
    {"None-04644", "can have no outputs; return nothing, and write to an image or a buffer"},
};

weft_status validate_spirv(build *build, const stage *stage) {
  TRY(refuse_unknown_needs(build, stage));
  const char *why = spirv_objection(stage_words(stage), &build->layouts[stage->which]);
  for (size_t i = 0; why && i < COUNT_OF(PLAIN_WORDS); i++)
    if (strstr(why, PLAIN_WORDS[i].rule))
      return fail(&build->error, WEFT_SHADER, entry_origin(stage, "main"), "the %s shader %s",
                  stage_name(stage), PLAIN_WORDS[i].meaning);
  if (why)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader is not valid for Vulkan: %s",
                stage_name(stage), why);
  return WEFT_OK;
}

/* A stage that was compiled alone numbers its constants with no regard to the others. Users set them by name.
 */
static void renumber_constants(const build *build, const stage *stage, module *module) {
  enum { STAGE_SHIFT = 24 };
  FOR_EACH_INSTRUCTION(global, module->globals) {
    instruction *number = instruction_decoration(global, SpvDecorationSpecId);
    for (const program_constant *other = build->constants.items; number && other != END(build->constants);
         other++)
      if (other->id == number->operands[1] && strcmp(other->name, instruction_name(global)) != 0)
        number->operands[1] ^= (uint32_t)stage->which << STAGE_SHIFT;
  }
}

static void adapt(module *module, const weft_module *ready, bool is_hlsl) {
  names_make_up(module);
  if (is_hlsl)
    names_from_hlsl(module);
  entry_isolate(module);
  residency_answer(module);
  if (module->model == SpvExecutionModelVertex)
    points_give_size(module);
  const usage *usages = module_usage(module);
  storage_declare_access(module, usages);
  storage_take_formats(module, usages, ready, is_hlsl);
}

weft_status adopt_spirv(build *build, stage *stage, const weft_module *ready) {
  stage->text = "";
  stage->ready = true;
  spirv_words binary = foreign_copy(ready->words, ready->word_count);
  if (!binary.count)
    return fail(&build->error, WEFT_BAD_FILE, NOWHERE, "the %s shader is not a SPIR-V module",
                stage_name(stage));
  if (!foreign_is_whole(binary))
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader's SPIR-V is cut short or damaged",
                stage_name(stage));
  bool is_hlsl = ready->source.file_count || foreign_is_hlsl(binary);
  foreign_drop_remarks(&binary);
  stage_set_words(stage, binary);
  const uint32_t *entry;
  TRY(entry_choose(binary, stage->which, ready->entry, &entry, &build->error));
  /* A valid module may need what Weft lacks for the sake of another entry point, so that is asked later. */
  if (spirv_objection(binary, &(spirv_layouts){0}))
    return validate_spirv(build, stage);
  module *module = module_read_entry(binary, entry);
  if (!module)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader's SPIR-V cannot be read",
                stage_name(stage));
  adapt(module, ready, is_hlsl);
  renumber_constants(build, stage, module);
  stage_set_words(stage, module_write(module));
  return WEFT_OK;
}
