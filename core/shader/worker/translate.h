/* GLSL to SPIR-V, by glslang. */
#ifndef WEFT_SHADER_WORKER_TRANSLATE_H
#define WEFT_SHADER_WORKER_TRANSLATE_H

#include "shader/stage.h"
#include "shader/worker/spirv/module.h"

typedef struct translation {
  const char *text; /* preprocessed */
  spirv_words binary;
} translation;

/* `keep_uncalled` keeps the functions that main does not reach, for other modules to call. */
weft_status translate(program_stage stage, const char *source, bool keep_uncalled, translation *result,
                      weft_error *error);

/* glslang's number for a stage, which is the same in its C and its C++ interface. */
int translate_language(program_stage stage);

#endif
