/* A name that would clash in GLSL text stands there under an alias: "weft_alias", any digits, "_", and then
 * the name. Whatever leaves the compiler, as a message or as reflection, has the name itself. */
#ifndef WEFT_SHADER_WORKER_ALIAS_H
#define WEFT_SHADER_WORKER_ALIAS_H

#include "shader/worker/spirv/module.h"

#define ALIAS_PREFIX "weft_alias"

/* The length of the prefix at the start of `text`, or 0. */
size_t alias_prefix_length(const char *text);

/* `text` without any of its prefixes. */
const char *alias_restore(const char *text);

void alias_restore_notes(instruction *named);

#endif
