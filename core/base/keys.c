#include "base/keys.h"

#include <stdlib.h>

enum { MOST_PER_BUCKET = 8, GROWTH_BITS = 4 };

/* A key may be an address, whose low bits say little, so it is multiplied by 2^64 over the golden ratio. */
static key_link **bucket_of(key_table *table, uint64_t key) {
  return table->buckets ? &table->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits)]
                        : &table->few;
}

static void push(key_table *table, key_link *link) {
  key_link **bucket = bucket_of(table, link->key);
  link->next = *bucket;
  *bucket = link;
}

static void grow(key_table *table) {
  key_table grown = {.count = table->count, .bits = table->bits + GROWTH_BITS};
  grown.buckets = (key_link **)calloc((size_t)1 << grown.bits, sizeof *grown.buckets);
  if (!grown.buckets)
    return;
  key_link **old = table->buckets ? table->buckets : &table->few;
  for (size_t i = 0; i < (size_t)1 << table->bits; i++)
    for (key_link *link = old[i], *next; link; link = next) {
      next = link->next;
      push(&grown, link);
    }
  keys_clear(table);
  *table = grown;
}

key_link *keys_find(key_table *table, uint64_t key) {
  key_link *link = *bucket_of(table, key);
  while (link && link->key != key)
    link = link->next;
  return link;
}

void keys_add(key_table *table, key_link *link, uint64_t key) {
  if (table->count >> table->bits >= MOST_PER_BUCKET)
    grow(table);
  link->key = key;
  push(table, link);
  table->count++;
}

void keys_remove(key_table *table, const key_link *link) {
  key_link **at = bucket_of(table, link->key);
  while (*at != link)
    at = &(*at)->next;
  *at = link->next;
  if (!--table->count)
    keys_clear(table);
}

void keys_clear(key_table *table) {
  free((void *)table->buckets);
  *table = (key_table){0};
}
