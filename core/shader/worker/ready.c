/* A stage that came as SPIR-V. */
#include "shader/worker/build.h"
#include "shader/worker/foreign/foreign.h"

#include <string.h>

weft_status validate_spirv(build *build, const stage *stage) {
  const char *why = spirv_objection((spirv_words){stage->words, stage->word_count});
  if (why)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader is not valid for Vulkan: %s",
                stage_name(stage), why);
  return WEFT_OK;
}

/* Whether each instruction ends within the module, and each text that is read before validation within its
 * instruction. */
static bool is_whole(spirv_words binary) {
  FOR_EACH_IN_WORDS(at, binary) {
    uint32_t length = words_length(at);
    if (!length || length > binary.count - (size_t)(at - binary.words))
      return false;
    if (words_opcode(at) == SpvOpEntryPoint && (length < 4 || !memchr(at + 3, 0, (length - 3) * sizeof *at)))
      return false;
  }
  return true;
}

/* The language means nothing to a driver, and SPIRV-Tools refuses one that it does not know. */
static void forget_language(spirv_words binary) {
  FOR_EACH_IN_WORDS(at, binary)
  if (words_opcode(at) == SpvOpSource && words_length(at) > 1)
    at[1] = SpvSourceLanguageUnknown;
}

weft_status adopt_spirv(build *build, stage *stage, const weft_module *ready) {
  stage->text = "";
  stage->ready = true;
  stage->word_count = ready->word_count;
  stage->words = COPY(ready->words, ready->word_count);
  spirv_words binary = {stage->words, stage->word_count};
  if (binary.count < SPIRV_HEADER_WORDS || binary.words[0] != SpvMagicNumber)
    return fail(&build->error, WEFT_BAD_FILE, NOWHERE, "the %s shader is not a SPIR-V module",
                stage_name(stage));
  if (!is_whole(binary))
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader's SPIR-V is cut short or damaged",
                stage_name(stage));
  forget_language(binary);
  const uint32_t *entry;
  TRY(entry_choose(binary, stage->which, ready->entry, &entry, &build->error));
  TRY(validate_spirv(build, stage));
  module *module = need(module_read_entry(binary, entry));
  entry_isolate(module);
  binary = module_write(module);
  stage->words = binary.words;
  stage->word_count = binary.count;
  return WEFT_OK;
}
