/* The one block of loose uniforms that linked modules come to share. A zeroed one is empty. */
#ifndef WEFT_SHADER_WORKER_SPIRV_LOOSE_BLOCK_H
#define WEFT_SHADER_WORKER_SPIRV_LOOSE_BLOCK_H

#include "shader/worker/spirv/module.h"

typedef struct loose_block {
  uint32_t variable;      /* its id, which is reserved until the block is finished */
  LIST(uint32_t) members; /* their types */
  instruction_list notes;
  name_map places; /* of the members, by name, from 1 */
  uint32_t bytes;
} loose_block;

/* Whether this is the type in which glslang gathers a module's loose uniforms. */
bool loose_block_is(const instruction *type);

/* Adds the members of `type` that the block lacks, and returns the place in it of each. `ids` maps the ids of
 * `from` to those of `whole`. */
uint32_t *loose_block_add(loose_block *block, module *whole, const module *from, const instruction *type,
                          const uint32_t *ids);

/* Declares its type and its variable, unless it is empty. */
void loose_block_finish(loose_block *block, module *whole);

#endif
