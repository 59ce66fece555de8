/* From the modules of a stage to one module: compiled, linked, and prepared if it is a filter. */
#include "shader/worker/alias.h"
#include "shader/worker/build.h"
#include "shader/worker/filter/filter.h"
#include "shader/worker/spirv/link.h"
#include "shader/worker/translate.h"

#include <string.h>

typedef LIST(const weft_module *) module_list;

static weft_status read_compiled(build *build, const stage *stage, spirv_words binary, module **read) {
  *read = module_read(binary);
  if (!*read)
    return fail(&build->error, WEFT_SHADER, NOWHERE, "the %s shader compiled to SPIR-V that cannot be read",
                stage_name(stage));
  return WEFT_OK;
}

/* Points the error at the first module that declares the word. */
static void locate(build *build, module_list parts, const char *word) {
  for (uint32_t i = 0; i < parts.count; i++) {
    size_t position = source_position(parts.items[i]->glsl, word);
    if (position != SIZE_MAX) {
      error_locate(&build->error, source_origin(parts.items[i]->glsl, position));
      return;
    }
  }
}

/* The stage's text is that of its first module. A module with the text of the one before it, as each level of
 * a function table has, is not compiled again. */
static weft_status link_modules(build *build, stage *stage, module_list parts, module **whole) {
  linker linker = {.whole = module_create(), .error = &build->error};
  module *compiled = NULL;
  for (uint32_t i = 0; i < parts.count; i++) {
    const weft_module *part = parts.items[i];
    if (!part->glsl)
      return fail(&build->error, WEFT_UNSUPPORTED, NOWHERE, "a module of SPIR-V must be the whole %s shader",
                  stage_name(stage));
    if (i == 0 || strcmp(part->glsl, parts.items[i - 1]->glsl) != 0) {
      translation result;
      TRY(translate(stage->which, part->glsl, true, &result, &build->error));
      TRY(read_compiled(build, stage, result.binary, &compiled));
      stage->text = i == 0 ? result.text : stage->text;
    }
    TRY(linker_add(&linker, compiled, part->symbols, part->symbol_count));
  }
  *whole = linker.whole;
  weft_status status = linker_finish(&linker);
  if (status != WEFT_OK)
    locate(build, parts, linker.culprit);
  return status;
}

/* *whole stays NULL if the words need no edit. */
static weft_status compile_alone(build *build, stage *stage, const weft_module *part, module **whole) {
  translation result;
  TRY(translate(stage->which, part->glsl, false, &result, &build->error));
  stage->text = result.text;
  stage->words = result.binary.words;
  stage->word_count = result.binary.count;
  if (!part->filter && !strstr(result.text, ALIAS_PREFIX))
    return WEFT_OK;
  TRY(read_compiled(build, stage, result.binary, whole));
  FOR_EACH_INSTRUCTION(global, (*whole)->globals)
    alias_restore_notes(global);
  return WEFT_OK;
}

weft_status assemble(build *build, stage *stage, const weft_module *modules, uint32_t count) {
  module_list parts = {0};
  for (uint32_t i = 0; i < count; i++)
    if ((program_stage)modules[i].stage == stage->which)
      *APPEND(parts) = &modules[i];
  const weft_module *first = *(const weft_module **)need(parts.items);
  stage->given = first;
  if (parts.count == 1 && !first->glsl)
    return adopt_spirv(build, stage, first);
  module *whole = NULL;
  TRY(parts.count == 1 ? compile_alone(build, stage, first, &whole)
                       : link_modules(build, stage, parts, &whole));
  if (!whole)
    return WEFT_OK;
  if (first->filter)
    stage->reads = filter_prepare(whole, &build->program.filter);
  spirv_words binary = module_write(whole);
  stage->words = binary.words;
  stage->word_count = binary.count;
  return WEFT_OK;
}
