/* Making buffers in external memory. For this room alone. */
#ifndef WEFT_GPU_SHARED_H
#define WEFT_GPU_SHARED_H

#include "gpu/resource.h"

#define SHARING "sharing memory"
#define SHARED_USAGE (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define OWN_MEMORY VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

/* Release *buffer even on failure. */
weft_status shared_create_unbound(weft_device *device, uint64_t bytes, VkExternalMemoryHandleTypeFlags kind,
                                  gpu_resource **buffer, weft_error *error);

/* Gives it memory of one of `types`. `source` is the structure that exports or imports that. */
weft_status shared_bind(gpu_resource *buffer, const void *source, uint32_t types,
                        VkMemoryPropertyFlags preferred, weft_error *error);

#endif
