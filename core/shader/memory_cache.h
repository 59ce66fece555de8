/* Recently used programs, by key, bounded in number and in bytes. A zeroed cache is empty and ready.
 * One thread uses it at a time. */
#ifndef WEFT_SHADER_MEMORY_CACHE_H
#define WEFT_SHADER_MEMORY_CACHE_H

#include "shader/program.h"

enum { MEMORY_CACHE_SETS = 256, MEMORY_CACHE_WAYS = 8, MEMORY_CACHE_BYTES = 64 << 20 };

typedef struct memory_entry {
  uint64_t key;
  uint64_t last_use; /* 0 when empty */
  const program *program;
} memory_entry;

typedef struct memory_cache {
  memory_entry sets[MEMORY_CACHE_SETS][MEMORY_CACHE_WAYS];
  uint64_t uses;
  size_t bytes;
  uint32_t next_to_trim;
} memory_cache;

/* A new reference, or NULL. */
const program *memory_cache_find(memory_cache *cache, uint64_t key);

/* Takes a reference of its own. */
void memory_cache_add(memory_cache *cache, uint64_t key, const program *program);

void memory_cache_clear(memory_cache *cache);

#endif
