/* A hash table of items that carry their own links, by 64-bit keys. A zeroed table is empty, and an empty one
 * holds no memory. Adding never fails: if memory runs out, searching only gets slower. */
#ifndef WEFT_BASE_KEYS_H
#define WEFT_BASE_KEYS_H

#include <stddef.h>
#include <stdint.h>

typedef struct key_link {
  struct key_link *next;
  uint64_t key;
} key_link;

typedef struct key_table {
  key_link **buckets; /* NULL while `few` serves as the only one */
  key_link *few;
  uint32_t count, bits;
} key_table;

/* The item of which `link`, which is not NULL, is this member. */
#define KEYED_ITEM(link, type, member) ((type *)((char *)(link)-offsetof(type, member)))

/* One of those with the key, or NULL. */
key_link *keys_find(key_table *table, uint64_t key);

void keys_add(key_table *table, key_link *link, uint64_t key);

/* The link must be in the table. */
void keys_remove(key_table *table, const key_link *link);

/* Forgets all the links, without looking at them. */
void keys_clear(key_table *table);

#endif
