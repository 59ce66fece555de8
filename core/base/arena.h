/* Memory for things that die together. A zeroed arena is empty and ready. */
#ifndef WEFT_BASE_ARENA_H
#define WEFT_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct arena {
  struct arena_block *blocks;
  char *next;
  size_t left;
  bool failed; /* set by any allocation that returned NULL, so that one check can follow several */
} arena;

/* Zeroed memory for `count` items, aligned to 8 bytes; never NULL for a count of 0. */
void *arena_alloc(arena *arena, size_t count, size_t size);
void *arena_copy(arena *arena, const void *items, size_t count, size_t size);

/* A NULL text gives NULL, and is no failure. */
char *arena_text(arena *arena, const char *text);
char *arena_printf(arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

void arena_free(arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

/* A growing array in an arena. Growing moves the items. */
#define LIST(type)                                                                                           \
  struct {                                                                                                   \
    type *items;                                                                                             \
    uint32_t count, capacity;                                                                                \
  }

/* Counts one more item, which is zero unless the list has held it before; false if memory ran out. */
#define LIST_EXTEND(arena, list)                                                                             \
  (((list).count < (list).capacity ||                                                                        \
    arena_grow((arena), (void *)&(list).items, &(list).capacity, sizeof(__typeof__(*(list).items)))) &&      \
   ++(list).count)

/* The same, giving the item's address or NULL. */
#define LIST_ADD(arena, list) (LIST_EXTEND(arena, list) ? &(list).items[(list).count - 1] : NULL)

bool arena_grow(arena *arena, void *items_address, uint32_t *capacity, size_t size);

#endif
