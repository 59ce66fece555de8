/* Packed programs in the user's cache folder, which several processes may share. Nothing here fails: a
 * damaged entry is a miss, and a folder that cannot be written stays empty. One thread uses a disk_cache
 * at a time. */
#ifndef WEFT_SHADER_DISK_CACHE_H
#define WEFT_SHADER_DISK_CACHE_H

#include "shader/program.h"

#include <limits.h>

enum { DISK_CACHE_BYTES = 64 << 20 };

typedef struct disk_cache {
  char folder[PATH_MAX - 64]; /* empty if the user has none */
  size_t bytes_until_trim;
} disk_cache;

void disk_cache_init(disk_cache *cache);

/* A new reference, or NULL. */
const program *disk_cache_find(const disk_cache *cache, uint64_t key);

void disk_cache_add(disk_cache *cache, uint64_t key, const void *packed, size_t bytes);

#endif
