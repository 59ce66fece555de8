#include "base/names.h"

#include "base/hash.h"

typedef struct name_entry {
  const char *name;
  uint32_t hash, value;
} name_entry;

static name_entry *locate(const name_map *map, const char *name, uint32_t hash) {
  for (uint32_t at = hash;; at++) {
    name_entry *entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->name || (entry->hash == hash && strcmp(entry->name, name) == 0))
      return entry;
  }
}

static bool grow(name_map *map, arena *arena) {
  name_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 4 : 64};
  grown.entries = ARENA_NEW(arena, name_entry, grown.capacity);
  if (!grown.entries)
    return false;
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->entries[i].name)
      *locate(&grown, map->entries[i].name, map->entries[i].hash) = map->entries[i];
  *map = grown;
  return true;
}

uint32_t names_find(const name_map *map, const char *name) {
  return map->count ? locate(map, name, (uint32_t)hash_text(0, name))->value : 0;
}

uint32_t names_add(name_map *map, arena *arena, const char *name, uint32_t value) {
  if (map->count * 2 >= map->capacity && !grow(map, arena))
    return 0;
  uint32_t hash = (uint32_t)hash_text(0, name);
  name_entry *entry = locate(map, name, hash);
  if (!entry->name) {
    *entry = (name_entry){name, hash, value};
    map->count++;
  }
  return entry->value;
}
