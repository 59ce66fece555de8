/* Serialized programs and drivers' pipelines in the user's cache folder, which threads and processes may
 * share. Nothing here fails: a damaged entry is a miss, and a folder that cannot be written stays empty. */
#ifndef WEFT_SHADER_DISK_CACHE_H
#define WEFT_SHADER_DISK_CACHE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

enum { DISK_CACHE_BYTES = 64 << 20 };

typedef struct disk_cache {
  char folder[PATH_MAX - 64]; /* empty if the user has none */
  _Atomic int64_t bytes_until_trim;
} disk_cache;

void disk_cache_init(disk_cache *cache);

/* The caller frees it. NULL if there is none. */
void *disk_cache_find(const disk_cache *cache, uint64_t key, size_t *bytes);

void disk_cache_add(disk_cache *cache, uint64_t key, const void *data, size_t bytes);

#endif
