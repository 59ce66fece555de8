/* What a module really does with its images, samplers and buffers. */
#ifndef WEFT_SHADER_WORKER_SPIRV_USAGE_H
#define WEFT_SHADER_WORKER_SPIRV_USAGE_H

#include "shader/worker/spirv/module.h"

typedef struct usage {
  bool read, written, atomic;
  bool compared, sampled;  /* with a depth to compare, and without */
  LIST(uint32_t) textures; /* of a separate sampler: the variables that it samples */
} usage;

/* By the id of each global variable. What the module does that this cannot follow counts as a read and a
 * write. No function may call itself. */
const usage *module_usage(const module *module);

#endif
