/* A map from names to numbers, in an arena. A zeroed map is empty. */
#ifndef WEFT_BASE_NAMES_H
#define WEFT_BASE_NAMES_H

#include "base/arena.h"

typedef struct name_map {
  struct name_entry *entries;
  uint32_t count, capacity;
} name_map;

/* The number stored under `name`, or 0. */
uint32_t names_find(const name_map *map, const char *name);

/* Stores a nonzero `value` unless `name` has one, and returns the one that it has now; 0 if memory ran
 * out. The map keeps the pointer, not a copy of the text. */
uint32_t names_add(name_map *map, arena *arena, const char *name, uint32_t value);

#endif
