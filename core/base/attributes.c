#include "base/attributes.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

typedef struct owned_metadata {
  weft_metadata view;
  arena arena;
  LIST(weft_attribute) attributes;
} owned_metadata;

weft_metadata *metadata_create(void) {
  owned_metadata *owned = calloc(1, sizeof *owned);
  return owned ? &owned->view : NULL;
}

void weft_metadata_destroy(weft_metadata *metadata) {
  if (metadata)
    arena_free(&((owned_metadata *)metadata)->arena);
  free(metadata);
}

bool metadata_has_failed(const weft_metadata *metadata) {
  return ((const owned_metadata *)metadata)->arena.failed;
}

const weft_attribute *metadata_find(const weft_metadata *metadata, const char *name) {
  for (uint32_t i = 0; metadata && i < metadata->count; i++)
    if (!strcmp(metadata->attributes[i].name, name))
      return &metadata->attributes[i];
  return NULL;
}

static bool is_storable(const weft_attribute *given) {
  if (given->text_bytes)
    return given->text_bytes <= MOST_BINARY_BYTES;
  size_t bytes = given->text ? strlen(given->text) : given->number_count * sizeof(double);
  return bytes <= MOST_ATTRIBUTE_BYTES && (given->text || bytes);
}

/* Bytes get a zero after them, for whatever takes them as a text. */
const char *attribute_copy_text(arena *arena, const weft_attribute *given) {
  if (!given->text_bytes)
    return arena_text(arena, given->text);
  char *copy = arena_alloc(arena, (size_t)given->text_bytes + 1, 1);
  return copy ? memcpy(copy, given->text, given->text_bytes) : NULL;
}

static void set(weft_metadata *metadata, const weft_attribute *given) {
  owned_metadata *owned = (owned_metadata *)metadata;
  if (!owned || !is_storable(given))
    return;
  weft_attribute *slot = (weft_attribute *)metadata_find(metadata, given->name);
  if (!slot && metadata->count == MOST_ATTRIBUTES)
    return;
  weft_attribute copy = {.name = arena_text(&owned->arena, given->name),
                         .text = attribute_copy_text(&owned->arena, given),
                         .text_bytes = given->text_bytes};
  if (!given->text) {
    copy.numbers = arena_copy(&owned->arena, given->numbers, given->number_count, sizeof(double));
    copy.number_count = given->number_count;
  }
  if (owned->arena.failed || (!slot && !(slot = LIST_ADD(&owned->arena, owned->attributes))))
    return;
  *slot = copy;
  *metadata = (weft_metadata){owned->attributes.items, owned->attributes.count};
}

void metadata_set_text(weft_metadata *metadata, const char *name, const char *text) {
  set(metadata, &(weft_attribute){.name = name, .text = text});
}

void metadata_set_bytes(weft_metadata *metadata, const char *name, const void *data, size_t bytes) {
  if (bytes && bytes <= MOST_BINARY_BYTES)
    set(metadata, &(weft_attribute){.name = name, .text = data, .text_bytes = (uint32_t)bytes});
}

void metadata_set_numbers(weft_metadata *metadata, const char *name, const double *numbers, uint32_t count) {
  set(metadata, &(weft_attribute){.name = name, .numbers = numbers, .number_count = count});
}

void metadata_set_number(weft_metadata *metadata, const char *name, double number) {
  metadata_set_numbers(metadata, name, &number, 1);
}

weft_metadata *metadata_copy(const weft_metadata *from) {
  weft_metadata *copy = metadata_create();
  for (uint32_t i = 0; from && i < from->count; i++)
    set(copy, &from->attributes[i]);
  if (!copy || !metadata_has_failed(copy))
    return copy;
  weft_metadata_destroy(copy);
  return NULL;
}

const char *metadata_text(const weft_metadata *metadata, const char *name) {
  const weft_attribute *found = metadata_find(metadata, name);
  return found ? found->text : NULL;
}

const void *metadata_bytes(const weft_metadata *metadata, const char *name, size_t *bytes) {
  const weft_attribute *found = metadata_find(metadata, name);
  *bytes = found && found->text ? found->text_bytes : 0;
  return *bytes ? found->text : NULL;
}

const double *metadata_numbers(const weft_metadata *metadata, const char *name, uint32_t count) {
  const weft_attribute *found = metadata_find(metadata, name);
  return found && !found->text && found->number_count == count ? found->numbers : NULL;
}
