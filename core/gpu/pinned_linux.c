#include "gpu/pinned.h"

#include <stdint.h>
#include <sys/mman.h>

/* The system aligns only to its own pages, so this maps more than is needed and gives back both ends. */
bool pinned_allocate(pinned_memory *memory, size_t bytes) {
  char *mapped = mmap(NULL, bytes + PINNED_ALIGNMENT, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (mapped == MAP_FAILED)
    return false;
  size_t before = -(uintptr_t)mapped % PINNED_ALIGNMENT;
  munmap(mapped, before);
  munmap(mapped + before + bytes, PINNED_ALIGNMENT - before);
  *memory = (pinned_memory){mapped + before, bytes};
  return true;
}

void pinned_free(const pinned_memory *memory) {
  if (memory->data)
    munmap(memory->data, memory->bytes);
}
