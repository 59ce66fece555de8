/* The programs that compile HLSL and Slang, and which of them a language gets. */
#ifndef WEFT_SHADER_FRONT_ENDS_H
#define WEFT_SHADER_FRONT_ENDS_H

#include "weft/shader.h"

#include <limits.h>

/* All before glslang are outside programs. */
typedef enum front_end { FRONT_END_DXC, FRONT_END_SLANGC, FRONT_END_GLSLANG } front_end;

typedef struct outside_program {
  char path[PATH_MAX]; /* empty if it is not on PATH */
  uint64_t identity;   /* changes when the program is replaced */
} outside_program;

typedef struct front_ends {
  outside_program outside[FRONT_END_GLSLANG];
} front_ends;

void front_ends_find(front_ends *found);

/* Slang gets slangc even if that is missing. */
front_end front_ends_choose(const front_ends *found, weft_language language);

#endif
