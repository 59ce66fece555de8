#include "base/arena.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 * 1024, SIZE_CLASSES = 10, ALIGNMENT = 8 };

typedef struct arena_block {
  struct arena_block *next;
  size_t size_class; /* it holds BLOCK_BYTES << this; SIZE_CLASSES for one that is larger still */
} arena_block;

/* Freed blocks wait here, up to a limit. The C library would hand them back to the system, and faulting them
 * in again takes longer than planning does. A sanitizer has to see each one freed. */
#ifdef __SANITIZE_ADDRESS__
#define MOST_SPARE_BYTES 0
#else
#define MOST_SPARE_BYTES (32 << 20)
#endif

static struct {
  pthread_mutex_t lock;
  arena_block *blocks[SIZE_CLASSES];
  size_t bytes;
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

static arena_block *take_spare(size_t size_class) {
  pthread_mutex_lock(&spare.lock);
  arena_block *block = spare.blocks[size_class];
  if (block) {
    spare.blocks[size_class] = block->next;
    spare.bytes -= (size_t)BLOCK_BYTES << size_class;
  }
  pthread_mutex_unlock(&spare.lock);
  return block ? block : malloc(sizeof *block + ((size_t)BLOCK_BYTES << size_class));
}

static void give_back(arena_block *block) {
  size_t bytes = (size_t)BLOCK_BYTES << block->size_class;
  pthread_mutex_lock(&spare.lock);
  bool kept = block->size_class < SIZE_CLASSES && spare.bytes + bytes <= MOST_SPARE_BYTES;
  if (kept) {
    block->next = spare.blocks[block->size_class];
    spare.blocks[block->size_class] = block;
    spare.bytes += bytes;
  }
  pthread_mutex_unlock(&spare.lock);
  if (!kept)
    free(block);
}

static void *add_block(arena *arena, size_t bytes) {
  size_t size_class = 0;
  while (size_class < SIZE_CLASSES && (size_t)BLOCK_BYTES << size_class < bytes)
    size_class++;
  arena_block *block = size_class < SIZE_CLASSES ? take_spare(size_class) : malloc(sizeof *block + bytes);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  *block = (arena_block){arena->blocks, size_class};
  arena->blocks = block;
  return block + 1;
}

static void *take(arena *arena, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
    arena->failed = true;
    return NULL;
  }
  bytes = bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
  if (bytes > arena->left) {
    if (bytes > BLOCK_BYTES / 4)
      return add_block(arena, bytes);
    char *block = add_block(arena, BLOCK_BYTES);
    if (!block)
      return NULL;
    arena->next = block;
    arena->left = BLOCK_BYTES;
  }
  arena->left -= bytes;
  arena->next += bytes;
  return arena->next - bytes;
}

void *arena_alloc(arena *arena, size_t count, size_t size) {
  void *memory = take(arena, count, size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

void *arena_copy(arena *arena, const void *items, size_t count, size_t size) {
  void *memory = take(arena, count, size);
  return memory && count ? memcpy(memory, items, count * size) : memory;
}

char *arena_text(arena *arena, const char *text) {
  return text ? arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

char *arena_printf(arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, args) + 1;
  va_end(args);
  char *text = take(arena, bytes, 1);
  if (text) {
    va_start(args, format);
    vsnprintf(text, bytes, format, args);
    va_end(args);
  }
  return text;
}

bool arena_grow(arena *arena, void *items_address, uint32_t *capacity, size_t size) {
  uint32_t wanted = *capacity ? *capacity * 2 : 16;
  char *grown = take(arena, wanted, size);
  if (!grown)
    return false;
  void *items;
  memcpy(&items, items_address, sizeof items);
  if (*capacity)
    memcpy(grown, items, *capacity * size);
  memset(grown + *capacity * size, 0, (wanted - *capacity) * size);
  memcpy(items_address, &grown, sizeof grown);
  *capacity = wanted;
  return true;
}

void arena_free(arena *arena) {
  for (arena_block *block = arena->blocks, *next; block; block = next) {
    next = block->next;
    give_back(block);
  }
  *arena = (struct arena){0};
}
