#include "feed/shelf.h"

#include "base/hash.h"

#include <stdlib.h>

static shelved *add(shelf *shelf, const shelf_kind *kind, uint64_t key) {
  shelved *item = calloc(1, kind->bytes);
  if (!item)
    return NULL;
  *item = (shelved){.shelf = shelf, .kind = kind};
  keys_add(&shelf->items, &item->link, key);
  return item;
}

void *shelf_take(shelf *shelf, const shelf_kind *kind, uint64_t key, bool *is_new) {
  uint64_t whole_key = HASH(key, (uintptr_t)kind);
  key_link *found = keys_find(&shelf->items, whole_key);
  shelved *item = found ? KEYED_ITEM(found, shelved, link) : add(shelf, kind, whole_key);
  *is_new = !found;
  if (item)
    item->references++;
  return item;
}

static void destroy(shelved *item) {
  item->kind->destroy(item);
  free(item);
}

void shelf_return(void *item) {
  shelved *returned = item;
  if (!returned || --returned->references)
    return;
  keys_remove(&returned->shelf->items, &returned->link);
  if (!returned->kind->stop || returned->kind->stop(returned)) {
    destroy(returned);
    return;
  }
  returned->next = returned->shelf->stuck;
  returned->shelf->stuck = returned;
}

void shelf_destroy_stuck(shelf *shelf) {
  while (shelf->stuck) {
    shelved *item = shelf->stuck;
    shelf->stuck = item->next;
    destroy(item);
  }
}
