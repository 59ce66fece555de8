#include "shader/memory_cache.h"

#include "shader/deserialize.h"

static void evict(memory_cache *cache, memory_entry *entry) {
  if (entry->program)
    cache->bytes -= program_bytes(entry->program);
  program_release(entry->program);
  *entry = (memory_entry){0};
}

static void evict_set(memory_cache *cache, uint32_t set) {
  for (int way = 0; way < MEMORY_CACHE_WAYS; way++)
    evict(cache, &cache->sets[set][way]);
}

const program *memory_cache_find(memory_cache *cache, uint64_t key) {
  memory_entry *set = cache->sets[key % MEMORY_CACHE_SETS];
  for (int way = 0; way < MEMORY_CACHE_WAYS; way++) {
    if (set[way].key == key && set[way].program) {
      set[way].last_use = ++cache->uses;
      return program_retain(set[way].program);
    }
  }
  return NULL;
}

void memory_cache_add(memory_cache *cache, uint64_t key, const program *program) {
  while (cache->bytes && cache->bytes + program_bytes(program) > MEMORY_CACHE_BYTES)
    evict_set(cache, cache->next_to_trim++ % MEMORY_CACHE_SETS);
  memory_entry *set = cache->sets[key % MEMORY_CACHE_SETS], *oldest = set;
  for (int way = 1; way < MEMORY_CACHE_WAYS; way++)
    if (set[way].last_use < oldest->last_use)
      oldest = &set[way];
  evict(cache, oldest);
  *oldest = (memory_entry){key, ++cache->uses, program_retain(program)};
  cache->bytes += program_bytes(program);
}

void memory_cache_clear(memory_cache *cache) {
  for (uint32_t set = 0; set < MEMORY_CACHE_SETS; set++)
    evict_set(cache, set);
}
