#include "allocations.h"

#include <stddef.h>

atomic_long allocations, doomed_allocation;

WRAP(void *, malloc, size_t bytes) {
  return allocation_fails() ? NULL : real_malloc(bytes);
}

WRAP(void *, calloc, size_t count, size_t size) {
  return allocation_fails() ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, void *old, size_t bytes) {
  return allocation_fails() ? NULL : real_realloc(old, bytes);
}

WRAP(char *, strdup, const char *text) {
  return allocation_fails() ? NULL : real_strdup(text);
}
