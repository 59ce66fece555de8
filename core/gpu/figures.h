/* What a driver tells of the code that it has made. For this room alone. */
#ifndef WEFT_GPU_FIGURES_H
#define WEFT_GPU_FIGURES_H

#include "gpu/native.h"

/* Reads a pipeline that was made to capture its statistics. All that `code` points to is in the arena. */
VkResult figures_read(const weft_device *device, VkPipeline pipeline, arena *arena, weft_pass_code *code);

#endif
