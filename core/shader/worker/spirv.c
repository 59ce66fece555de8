#include "shader/worker/build.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

weft_status validate_spirv(build *build, const stage *stage) {
  spv_context context = need(spvContextCreate(SPV_ENV_VULKAN_1_3));
  spv_diagnostic problem = NULL;
  weft_status status = WEFT_OK;
  if (spvValidateBinary(context, stage->words, stage->word_count, &problem) != SPV_SUCCESS) {
    const char *why = problem ? problem->error : "";
    status = fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader is not valid for Vulkan: %.*s",
                  stage_name(stage), (int)strcspn(why, "\n"), why);
  }
  spvDiagnosticDestroy(problem);
  spvContextDestroy(context);
  return status;
}

static bool has_one_main(const stage *stage) {
  static const SpvExecutionModel models[] = {SpvExecutionModelGLCompute, SpvExecutionModelVertex,
                                             SpvExecutionModelFragment};
  uint32_t entries = 0, mains = 0;
  for (const uint32_t *at = stage->words + SPIRV_HEADER_WORDS; at < stage->words + stage->word_count;
       at += at[0] >> SpvWordCountShift)
    if ((at[0] & SpvOpCodeMask) == SpvOpEntryPoint) {
      entries++;
      mains += at[1] == models[stage->which] && !strcmp((const char *)(at + 3), "main");
    }
  return entries == 1 && mains == 1;
}

weft_status adopt_spirv(build *build, stage *stage, const char *hexadecimal) {
  size_t bytes = strlen(hexadecimal) / 2;
  stage->text = "";
  stage->word_count = bytes / sizeof(uint32_t);
  stage->words = NEW(build, uint32_t, stage->word_count + 1);
  for (size_t i = 0; i < bytes; i++)
    ((uint8_t *)stage->words)[i] =
        (uint8_t)strtol((char[]){hexadecimal[2 * i], hexadecimal[2 * i + 1], 0}, NULL, 16);
  if (bytes % sizeof(uint32_t) || stage->words[0] != SpvMagicNumber)
    return fail(&build->error, WEFT_BAD_FILE, NOWHERE, "the %s shader is not a SPIR-V module",
                stage_name(stage));
  TRY(validate_spirv(build, stage));
  if (!has_one_main(stage))
    return fail(&build->error, WEFT_SHADER, NOWHERE,
                "the module needs one entry point, a %s shader called main", stage_name(stage));
  return WEFT_OK;
}
