/* A stage that came as SPIR-V. */
#include "shader/worker/build.h"
#include "shader/worker/foreign/foreign.h"

weft_status validate_spirv(build *build, const stage *stage) {
  TRY(refuse_unknown_needs(build, stage));
  const char *why =
      spirv_objection((spirv_words){stage->words, stage->word_count}, &build->layouts[stage->which]);
  if (why)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader is not valid for Vulkan: %s",
                stage_name(stage), why);
  return WEFT_OK;
}

static weft_status adapt(build *build, module *module, const weft_module *ready, bool is_hlsl) {
  names_make_up(module);
  if (is_hlsl)
    names_from_hlsl(module);
  entry_isolate(module);
  if (!entry_settle_workgroup(module))
    return fail(&build->error, WEFT_UNSUPPORTED, NOWHERE,
                "Weft cannot work out the workgroup's size; make each side a number or one constant");
  residency_answer(module);
  const usage *usages = module_usage(module);
  storage_declare_access(module, usages);
  storage_take_formats(module, usages, ready, is_hlsl);
  return WEFT_OK;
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
  TRY(validate_spirv(build, stage));
  module *module = module_read_entry(binary, entry);
  if (!module)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader's SPIR-V cannot be read",
                stage_name(stage));
  TRY(adapt(build, module, ready, is_hlsl));
  stage_set_words(stage, module_write(module));
  return WEFT_OK;
}
