/* Memory of the host that devices can import. */
#ifndef WEFT_GPU_PINNED_H
#define WEFT_GPU_PINNED_H

#include <stdbool.h>
#include <stddef.h>

/* The most that Vulkan lets a driver ask of the address and the size of imported memory. */
enum { PINNED_ALIGNMENT = 1 << 16 };

/* Zeroed, it is none. */
typedef struct pinned_memory {
  void *data;
  size_t bytes;
} pinned_memory;

/* `bytes` is a multiple of the alignment. All of it is touched at once, so that no frame pays for its page
 * faults. False if memory ran out. */
bool pinned_allocate(pinned_memory *memory, size_t bytes);
void pinned_free(const pinned_memory *memory);

#endif
