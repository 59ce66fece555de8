/* Memory for one resource. A driver may allow as few as 4,096 allocations, and takes long over each, while a
 * list may have many more images than that. So once a device has many, small resources share slabs. For this
 * room alone. */
#ifndef WEFT_GPU_SLABS_H
#define WEFT_GPU_SLABS_H

#include "gpu/native.h"

/* Sets *offset to where the resource is to be bound. `has_texels` keeps images and buffers apart, as some
 * devices need. Any thread may call it. */
weft_status slabs_take(weft_device *device, uint32_t type, VkMemoryRequirements needs, bool has_texels,
                       gpu_memory *memory, uint64_t *offset, weft_error *error);

/* Takes any resource's memory, and frees it unless others share its slab. */
void slabs_give_back(weft_device *device, const gpu_memory *memory);

#endif
