/* glslang's HLSL front end. It is reached through C++, since the C interface cannot be given includes. */
#ifndef WEFT_SHADER_WORKER_HLSL_GLSLANG_H
#define WEFT_SHADER_WORKER_HLSL_GLSLANG_H

#include "weft/shader.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It has words or a log, which the caller frees. */
typedef struct glslang_answer {
  uint32_t *words;
  size_t word_count;
  char *log;
} glslang_answer;

/* `language` is glslang's number for the stage. With `narrow`, `half` and its kin have 16 bits. */
glslang_answer glslang_hlsl(const weft_shader_source *source, int language, const char *entry, bool narrow);

#ifdef __cplusplus
}
#endif

#endif
