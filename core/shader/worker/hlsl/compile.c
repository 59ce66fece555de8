/* Hands a module's source to its front end. */
#include "shader/worker/hlsl/glslang.h"
#include "shader/worker/hlsl/hlsl.h"
#include "shader/worker/source.h"
#include "shader/worker/translate.h"

#include <string.h>

#ifdef WEFT_HAS_HLSL
/* With 16-bit types, glslang makes a min16float one of those and also marks it as of relaxed precision. That
 * mark is for 32 bits alone, and NVIDIA's compiler fails on it. */
static void drop_relaxed_precision(spirv_words *binary) {
  uint32_t *kept = COPY(binary->words, binary->count), *next = kept + SPIRV_HEADER_WORDS;
  FOR_EACH_IN_WORDS(at, *binary)
    if (words_opcode(at) != SpvOpDecorate || at[2] != SpvDecorationRelaxedPrecision)
      next = mempcpy(next, at, words_length(at) * sizeof *at);
  *binary = (spirv_words){kept, (size_t)(next - kept)};
}
#endif

static weft_status run_glslang(hlsl_job *job) {
#ifdef WEFT_HAS_HLSL
  if (job->stage == STAGE_TASK || job->stage == STAGE_MESH)
    return fail(job->error, WEFT_UNSUPPORTED, NOWHERE,
                "a %s shader in HLSL needs dxc or slangc, since glslang has none; put one on PATH",
                STAGE_TRAITS[job->stage].name);
  glslang_answer answer = glslang_hlsl(job->source, translate_language(job->stage), job->entry, job->narrow);
  job->binary = (spirv_words){COPY(answer.words, answer.word_count), answer.word_count};
  job->log = answer.log ? TEXT("%s", answer.log) : NULL;
  free(answer.words);
  free(answer.log);
  if (job->narrow && !job->log)
    drop_relaxed_precision(&job->binary);
  return WEFT_OK;
#else
  return fail(job->error, WEFT_UNSUPPORTED, NOWHERE,
              "HLSL needs dxc or slangc, since this Weft was built without glslang's HLSL; put one on PATH");
#endif
}

static weft_status attempt(hlsl_job *job) {
  job->log = NULL;
  if (job->compiler->front_end == FRONT_END_GLSLANG)
    return run_glslang(job);
  if (!job->compiler->path)
    return fail(job->error, WEFT_UNSUPPORTED, NOWHERE,
                "Slang needs its own compiler; put slangc on PATH, or name a ready .spv file");
  return hlsl_run_outside(job);
}

/* A file's name is joined to a folder's, and is an argument of a command. */
static bool is_plain_name(const char *name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  return name && name[0] && !strchr("-.", name[0]) && !name[strspn(name, plain)];
}

static bool is_sound(const weft_shader_source *source) {
  bool sound = source->language == WEFT_LANGUAGE_HLSL || source->language == WEFT_LANGUAGE_SLANG;
  for (uint32_t i = 0; i < source->file_count; i++)
    sound &= is_plain_name(source->files[i].name) && source->files[i].text;
  for (uint32_t i = 0; i < source->define_count; i++)
    sound &= source->defines[i] && strchr(source->defines[i], '=');
  return sound;
}

static bool may_need_16_bits(const hlsl_job *job) {
  bool is_named = false;
  for (uint32_t i = 0; i < job->source->file_count; i++)
    is_named |= strstr(job->source->files[i].text, "16_t") != NULL;
  return job->compiler->front_end != FRONT_END_SLANGC && (is_named || strstr(job->log, "16_t"));
}

/* 16-bit types change what `half` means, and need a feature. So only a shader that fails without them gets
 * them: a header may name them under a condition that does not hold. */
weft_status hlsl_compile(hlsl_job *job) {
  if (!is_sound(job->source))
    return fail(job->error, WEFT_BAD_VALUE, NOWHERE,
                "a source needs a language, files with a plain name and a text, and defines as NAME=VALUE");
  TRY(attempt(job));
  const char *first_log = job->log;
  if (first_log && may_need_16_bits(job)) {
    job->narrow = true;
    TRY(attempt(job));
    job->narrow = !job->log || strcmp(job->log, first_log) != 0;
  }
  return job->log ? hlsl_blame(job) : WEFT_OK;
}

const char *hlsl_listing(const weft_shader_source *source) {
  const char *listing = "";
  for (const weft_shader_file *file = source->files; file < source->files + source->file_count; file++)
    if (file->origin.file)
      listing = TEXT("%s%s%s\n", listing, source_directive(file->origin), file->text);
  return listing;
}
