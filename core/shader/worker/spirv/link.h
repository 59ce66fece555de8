/* Joining modules by id.
 *
 * Equal types and constants become one. So do resources, inputs and outputs of one name, and the blocks of
 * loose uniforms, member by member. Functions and private variables stay apart whatever they are called,
 * unless symbols give them the same link name. SPIRV-Tools' linker does only that last part, and its time
 * grows with the square of the number of types. */
#ifndef WEFT_SHADER_WORKER_SPIRV_LINK_H
#define WEFT_SHADER_WORKER_SPIRV_LINK_H

#include "shader/worker/spirv/loose_block.h"
#include "weft/shader.h"

typedef struct linker {
  module *whole; /* takes its main from the first module that is added, unless it has one */
  weft_error *error;
  name_map functions; /* by link name and type */
  name_map variables; /* by link name, or by storage and name */
  name_map exports;   /* the first function of each link name */
  instruction_list stubs;
  loose_block uniforms;
  const char *culprit; /* the function at fault, if linker_finish fails */
} linker;

/* Copies `added` into the whole. It may be added again, under other link names. */
weft_status linker_add(linker *linker, const module *added, const weft_symbol *symbols, uint32_t count);

/* The id of the function that was exported under this link name. */
uint32_t linker_export(const linker *linker, const char *link_name);

/* Drops what main does not reach, and fails if it reaches a stub or calls itself. */
weft_status linker_finish(linker *linker);

#endif
