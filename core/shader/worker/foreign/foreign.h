/* The steps that turn another compiler's module into one like those that Weft compiles. ready.c takes them in
 * order. */
#ifndef WEFT_SHADER_WORKER_FOREIGN_H
#define WEFT_SHADER_WORKER_FOREIGN_H

#include "shader/stage.h"
#include "shader/worker/spirv/module.h"

/* entry.c: finds the OpEntryPoint for a stage; `name` may be NULL. */
weft_status entry_choose(spirv_words binary, program_stage stage, const char *name, const uint32_t **entry,
                         weft_error *error);

/* Drops what belongs to the other entry points, and what only a debugger reads. */
void entry_isolate(module *module);

#endif
