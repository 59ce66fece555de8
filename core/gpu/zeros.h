/* Clearing compressed images. Vulkan has no command for that, so zeros are copied into them. */
#ifndef WEFT_GPU_ZEROS_H
#define WEFT_GPU_ZEROS_H

#include "gpu/resource.h"

/* Gives the device its buffer of zeros, unless it has that. Any thread may. False if memory ran out. */
bool zeros_prepare(weft_device *device);

void zeros_record(VkCommandBuffer buffer, region to);

#endif
