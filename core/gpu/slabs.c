#include "gpu/slabs.h"

#include <stdlib.h>

enum { FEW_ALLOCATIONS = 512, SLAB_BYTES = 32 << 20, MOST_SHARED_BYTES = SLAB_BYTES / 8, PAGE_BYTES = 4096 };

/* It is filled from its start, and what is given back is not used again: the slab goes with its last tenant.
 */
struct gpu_slab {
  gpu_memory memory;
  uint64_t used;
  uint32_t tenants;
  gpu_slab **open; /* the device's entry that may point to it */
};

static weft_status open_slab(weft_device *device, uint32_t type, gpu_slab **open, weft_error *error) {
  gpu_slab *made = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  weft_status status = memory_allocate(device, type, SLAB_BYTES, &made->memory, error);
  if (status != WEFT_OK) {
    memory_free(device, &made->memory);
    free(made);
    return status;
  }
  made->open = open;
  *open = made;
  return WEFT_OK;
}

/* Files are read straight into staging memory, which for that must start at a page. */
static uint64_t next_offset(const gpu_slab *slab, VkMemoryRequirements needs) {
  return round_up(slab->used, slab->memory.mapped ? MAX(needs.alignment, PAGE_BYTES) : needs.alignment);
}

static weft_status take_locked(weft_device *device, uint32_t type, VkMemoryRequirements needs,
                               gpu_slab **open, gpu_memory *memory, uint64_t *offset, weft_error *error) {
  if (!*open || next_offset(*open, needs) + needs.size > SLAB_BYTES)
    TRY(open_slab(device, type, open, error));
  gpu_slab *slab = *open;
  *offset = next_offset(slab, needs);
  slab->used = *offset + needs.size;
  slab->tenants++;
  *memory = (gpu_memory){.handle = slab->memory.handle,
                         .mapped = slab->memory.mapped ? (char *)slab->memory.mapped + *offset : NULL,
                         .slab = slab};
  return WEFT_OK;
}

weft_status slabs_take(weft_device *device, uint32_t type, VkMemoryRequirements needs, bool has_texels,
                       gpu_memory *memory, uint64_t *offset, weft_error *error) {
  *offset = 0;
  if (device->allocation_count < FEW_ALLOCATIONS || needs.size > MOST_SHARED_BYTES)
    return memory_allocate(device, type, needs.size, memory, error);
  uv_mutex_lock(&device->slab_lock);
  weft_status status =
      take_locked(device, type, needs, &device->open_slabs[type][has_texels], memory, offset, error);
  uv_mutex_unlock(&device->slab_lock);
  return status;
}

void slabs_give_back(weft_device *device, const gpu_memory *memory) {
  gpu_slab *slab = memory->slab;
  if (!slab) {
    memory_free(device, memory);
    return;
  }
  uv_mutex_lock(&device->slab_lock);
  bool is_empty = !--slab->tenants;
  if (is_empty && *slab->open == slab)
    *slab->open = NULL;
  uv_mutex_unlock(&device->slab_lock);
  if (is_empty) {
    memory_free(device, &slab->memory);
    free(slab);
  }
}
