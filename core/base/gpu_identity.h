/* What another library needs to know of a device, and of its memory, to work on that memory too. */
#ifndef WEFT_BASE_GPU_IDENTITY_H
#define WEFT_BASE_GPU_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

enum { GPU_ID_BYTES = 16 };

typedef struct gpu_identity {
  uint8_t device_id[GPU_ID_BYTES], driver_id[GPU_ID_BYTES];
  uint32_t index;       /* among Vulkan's devices */
  uint32_t render_node; /* the N of its renderDN; 0 if it has none */
  bool decodes_video;   /* by Vulkan */
} gpu_identity;

/* An import must repeat both. */
typedef struct gpu_allocation {
  uint64_t bytes;
  uint32_t type;
} gpu_allocation;

#endif
