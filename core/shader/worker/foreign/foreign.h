/* The steps that turn another compiler's module into one like those that Weft compiles. ready.c takes them in
 * order. */
#ifndef WEFT_SHADER_WORKER_FOREIGN_H
#define WEFT_SHADER_WORKER_FOREIGN_H

#include "shader/stage.h"
#include "shader/worker/spirv/usage.h"

/* ---- words.c: before validation, so it trusts nothing ---- */

/* A copy in the host's byte order, with no words if they are not SPIR-V. */
spirv_words foreign_copy(const uint32_t *words, size_t count);

/* Whether each instruction ends within the module, and each name that is read before validation within its
 * instruction. The other steps rely on it. */
bool foreign_is_whole(spirv_words binary);

/* Whether it was compiled from HLSL or Slang. */
bool foreign_is_hlsl(spirv_words binary);

/* Drops what only describes the source, for debuggers and for reflection. No driver needs it, and it is where
 * compilers outrun SPIRV-Tools soonest. */
void foreign_drop_remarks(spirv_words *binary);

/* ---- entry.c ---- */

/* Finds the OpEntryPoint for a stage; `name` may be NULL. */
weft_status entry_choose(spirv_words binary, program_stage stage, const char *name, const uint32_t **entry,
                         weft_error *error);

/* ---- isolate.c ---- */

/* Drops what belongs to the other entry points. */
void entry_isolate(module *module);

/* ---- names.c ---- */

/* Gives things the names that they have in HLSL or Slang, and marks the matrices. */
void names_from_hlsl(module *module);

/* Names whatever has no name, after its binding or its location. */
void names_make_up(module *module);

/* ---- residency.c ---- */

/* Turns sparse reads into plain ones. */
void residency_answer(module *module);

/* ---- storage.c ---- */

/* Decorates the images and buffers that are only read, or only written. */
void storage_declare_access(module *module, const usage *usages);

/* Gives storage images the formats that they are bound to, where the module names none or only a guess. */
void storage_take_formats(module *module, const usage *usages, const weft_module *given, bool guessed);

/* points.c: has a vertex stage begin by making points one pixel wide. */
void points_give_size(module *module);

#endif
