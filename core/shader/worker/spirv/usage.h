/* What a module really does with its images, samplers and buffers. */
#ifndef WEFT_SHADER_WORKER_SPIRV_USAGE_H
#define WEFT_SHADER_WORKER_SPIRV_USAGE_H

#include "shader/worker/spirv/module.h"

enum { PATH_DEPTH = 2 };

/* A member of a block, and a member of that. With no depth it is the whole block. */
typedef struct member_path {
  uint32_t depth;
  uint32_t members[PATH_DEPTH];
} member_path;

/* Whether one is the other, or leads to it. */
bool paths_overlap(member_path left, member_path right);

typedef struct usage {
  bool read, written, atomic;
  bool compared, sampled;  /* with a depth to compare, and without */
  LIST(uint32_t) textures; /* of a separate sampler: the variables that it samples */
  LIST(member_path) paths; /* of a uniform block: what is read, perhaps more than once */
} usage;

/* By the id of each global variable. What the module does that this cannot follow counts as a read and a
 * write. No function may call itself. */
const usage *module_usage(const module *module);

/* Whether any of what the path names is read. */
bool usage_reaches(const usage *block, member_path path);

#endif
