#include "feed/shelf.h"

#include <stdlib.h>

static shelved *find(const shelf *shelf, const shelf_kind *kind, uint64_t key) {
  shelved *item = shelf->items;
  while (item && (item->kind != kind || item->key != key))
    item = item->next;
  return item;
}

static shelved *add(shelf *shelf, const shelf_kind *kind, uint64_t key) {
  shelved *item = calloc(1, kind->bytes);
  if (!item)
    return NULL;
  *item = (shelved){.shelf = shelf, .next = shelf->items, .kind = kind, .key = key};
  shelf->items = item;
  return item;
}

void *shelf_take(shelf *shelf, const shelf_kind *kind, uint64_t key, bool *is_new) {
  shelved *item = find(shelf, kind, key);
  *is_new = !item;
  if (!item)
    item = add(shelf, kind, key);
  if (item)
    item->references++;
  return item;
}

static void unlist(const shelved *item) {
  shelved **at = &item->shelf->items;
  while (*at != item)
    at = &(*at)->next;
  *at = item->next;
}

static void destroy(shelved *item) {
  item->kind->destroy(item);
  free(item);
}

void shelf_return(void *item) {
  shelved *returned = item;
  if (!returned || --returned->references)
    return;
  unlist(returned);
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
