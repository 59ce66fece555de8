/* Counts the allocations that Weft's own code makes, through the linker's --wrap, and can fail one of them.
 */
#ifndef WEFT_SPEC_ALLOCATIONS_H
#define WEFT_SPEC_ALLOCATIONS_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_long allocations, doomed_allocation;

static inline bool allocation_fails(void) {
  return ++allocations == doomed_allocation;
}

/* Defines what the linker puts in place of `name`, and declares the original as real_name. */
#define WRAP(type, name, ...)                                                                                \
  type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                                    \
  type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                                    \
  type wrap_##name(__VA_ARGS__)

#endif
