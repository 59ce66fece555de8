/* The user's lines, in preprocessed text and in what the compiler says. */
#ifndef WEFT_SHADER_WORKER_SOURCE_H
#define WEFT_SHADER_WORKER_SOURCE_H

#include "base/error.h"
#include "shader/stage.h"

#include <stddef.h>

/* The #line that source_origin reads as this place. */
const char *source_directive(weft_origin origin);

/* What follows a name's last dot, or else all of it. */
const char *last_part(const char *name);

/* A word's position is its first at global scope, else its first of all; SIZE_MAX if it has none. */
size_t source_position(const char *text, const char *word);
weft_origin source_origin(const char *text, size_t position);

/* The first error of a log. It has an origin, whose file may be a number, or else perhaps a culprit. */
typedef struct complaint {
  weft_origin origin;
  const char *message;
  const char *culprit;
} complaint;

complaint source_complaint(const char *compiler_log);

/* The messages for what only a fragment shader can do. */
extern const char SOURCE_NO_DISCARD[];
const char *source_no_derivatives(const char *culprit);

/* Fails with that error. `text` is NULL if the preprocessor did not get through. */
weft_status source_blame(program_stage stage, const char *text, const char *compiler_log, weft_error *error);

#endif
