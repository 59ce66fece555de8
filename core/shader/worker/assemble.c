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
    size_t position = parts.items[i]->glsl ? source_position(parts.items[i]->glsl, word) : SIZE_MAX;
    if (position != SIZE_MAX) {
      error_locate(&build->error, source_origin(parts.items[i]->glsl, position));
      return;
    }
  }
}

static weft_status compile_source(build *build, stage *stage, const weft_module *part, module **compiled) {
  hlsl_job job = {.compiler = build_compiler_of(build, &part->source),
                  .source = &part->source,
                  .stage = stage->which,
                  .entry = part->entry ? part->entry : "main",
                  .error = &build->error};
  TRY(hlsl_compile(&job));
  stage->listing = hlsl_listing(&part->source);
  weft_module ready = *part;
  ready.words = job.binary.words;
  ready.word_count = job.binary.count;
  ready.entry = NULL; /* the compiler may have renamed it */
  weft_status status = adopt_spirv(build, stage, &ready);
  if (status == WEFT_SHADER && job.compiler->front_end == FRONT_END_GLSLANG && !build->error.file[0])
    return fail(&build->error, status, NOWHERE, "%s" HLSL_TRY_DXC, TEXT("%s", build->error.message));
  TRY(status);
  TRY(stage_read(build, stage, compiled));
  if (job.compiler->front_end == FRONT_END_GLSLANG) {
    hlsl_restore_unsized(*compiled, stage->listing);
    hlsl_count_from_zero(*compiled);
  }
  return WEFT_OK;
}

static weft_status compile_whole_source(build *build, stage *stage, const weft_module *part, module **whole) {
  TRY(compile_source(build, stage, part, whole));
  return hlsl_settle_interface(*whole, part, stage->listing, &build->error);
}

/* *whole stays NULL if no symbol renames its inputs. */
static weft_status adopt_whole(build *build, stage *stage, const weft_module *part, module **whole) {
  TRY(adopt_spirv(build, stage, part));
  if (!part->symbol_count)
    return WEFT_OK;
  TRY(stage_read(build, stage, whole));
  return hlsl_settle_interface(*whole, part, "", &build->error);
}

/* The HLSL or Slang of a filter. */
static weft_status link_source(build *build, stage *caller, const weft_module *part, linker *linker) {
  stage alone = {.which = STAGE_FRAGMENT};
  module *compiled;
  TRY(compile_source(build, &alone, part, &compiled));
  caller->listing = alone.listing;
  caller->given = part;
  caller->ready = true;
  TRY(hlsl_make_function(compiled, caller->which, alone.listing, &build->error));
  return linker_add(linker, compiled, part->symbols, part->symbol_count);
}

/* The stage's text is that of its first module. A module with the text of the one before it, as each level of
 * a function table has, is not compiled again. */
static weft_status link_modules(build *build, stage *stage, module_list parts, module **whole) {
  linker linker = {.whole = module_create(), .error = &build->error};
  module *compiled = NULL;
  for (uint32_t i = 0; i < parts.count; i++) {
    const weft_module *part = parts.items[i];
    if (i > 0 && i + 1 == parts.count && part->source.file_count && parts.items[0]->filter) {
      TRY(link_source(build, stage, part, &linker));
      continue;
    }
    if (!part->glsl)
      return fail(&build->error, WEFT_UNSUPPORTED, NOWHERE, "only GLSL can be a part of the %s shader",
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
  stage_set_words(stage, result.binary);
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
  module *whole = NULL;
  if (parts.count > 1)
    TRY(link_modules(build, stage, parts, &whole));
  else if (first->glsl)
    TRY(compile_alone(build, stage, first, &whole));
  else if (first->source.file_count)
    TRY(compile_whole_source(build, stage, first, &whole));
  else
    TRY(adopt_whole(build, stage, first, &whole));
  if (!whole)
    return WEFT_OK;
  if (first->filter && first->glsl)
    stage->reads = filter_prepare(whole, &build->program.filter);
  stage_set_words(stage, module_write(whole));
  return WEFT_OK;
}
