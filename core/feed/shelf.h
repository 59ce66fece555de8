/* Counted things that should outlast a rebuild, which the next plan's transfers find again by their keys.
 * Only the host's thread uses a shelf. A zeroed one is empty. */
#ifndef WEFT_FEED_SHELF_H
#define WEFT_FEED_SHELF_H

#include "base/keys.h"

#include <stdbool.h>

typedef struct shelved shelved;

typedef struct shelf {
  key_table items;
  shelved *stuck; /* returned, but still in use by a thread */
} shelf;

/* One for each type of item. */
typedef struct shelf_kind {
  size_t bytes;
  /* Ends the work of other threads on an item, or returns false at the deadline. NULL if there is none. */
  bool (*stop)(shelved *item);
  /* Frees what an item holds. It takes a half-built one. */
  void (*destroy)(shelved *item);
} shelf_kind;

/* The first member of every item. */
struct shelved {
  shelf *shelf;
  key_link link;
  shelved *next; /* among those that are stuck */
  const shelf_kind *kind;
  uint32_t references;
};

/* Counts another user of the item of this kind and key. If there is none it makes one of zeros, and sets
 * *is_new for the caller to fill it. NULL if memory ran out. */
void *shelf_take(shelf *shelf, const shelf_kind *kind, uint64_t key, bool *is_new);

/* Destroys an item when its last user returns it, unless it cannot be stopped. Takes NULL. */
void shelf_return(void *item);

/* Destroys the items that could not be stopped. Call it once no thread is at work on any. */
void shelf_destroy_stuck(shelf *shelf);

#endif
