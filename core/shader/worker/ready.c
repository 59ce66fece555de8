#include "shader/worker/build.h"

#include <string.h>

weft_status validate_spirv(build *build, const stage *stage) {
  const char *why = spirv_objection((spirv_words){stage->words, stage->word_count});
  if (why)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader is not valid for Vulkan: %s",
                stage_name(stage), why);
  return WEFT_OK;
}

static bool has_one_main(const stage *stage) {
  uint32_t entries = 0, mains = 0;
  for (const uint32_t *at = stage->words + SPIRV_HEADER_WORDS; at < stage->words + stage->word_count;
       at += at[0] >> SpvWordCountShift)
    if ((at[0] & SpvOpCodeMask) == SpvOpEntryPoint) {
      entries++;
      mains += at[1] == STAGE_TRAITS[stage->which].execution_model && !strcmp((const char *)(at + 3), "main");
    }
  return entries == 1 && mains == 1;
}

weft_status adopt_spirv(build *build, stage *stage, const weft_module *ready) {
  stage->text = "";
  stage->word_count = ready->word_count;
  stage->words = COPY(ready->words, ready->word_count);
  if (!stage->word_count || stage->words[0] != SpvMagicNumber)
    return fail(&build->error, WEFT_BAD_FILE, NOWHERE, "the %s shader is not a SPIR-V module",
                stage_name(stage));
  TRY(validate_spirv(build, stage));
  if (!has_one_main(stage))
    return fail(&build->error, WEFT_SHADER, NOWHERE,
                "the module needs one entry point, a %s shader called main", stage_name(stage));
  return WEFT_OK;
}
