/* The hash table by keys, as it grows and as it empties. */
#include "base/keys.h"
#include "check.h"

enum { COUNT = 5000 };

/* Like addresses, these differ only in their high bits. */
static uint64_t key_of(uint32_t index) {
  return (uint64_t)index << 20;
}

static uint32_t longest_chain(const key_table *table) {
  uint32_t longest = 0;
  for (size_t i = 0; i < (size_t)1 << table->bits; i++) {
    uint32_t length = 0;
    for (const key_link *link = table->buckets[i]; link; link = link->next)
      length++;
    longest = length > longest ? length : longest;
  }
  return longest;
}

int main(void) {
  static key_link links[COUNT], twin;
  key_table table = {0};
  CHECK(!keys_find(&table, 0));
  for (uint32_t i = 0; i < COUNT; i++)
    keys_add(&table, &links[i], key_of(i));
  CHECK(table.buckets && longest_chain(&table) <= 16);

  keys_add(&table, &twin, key_of(0));
  for (uint32_t i = 0; i < COUNT; i += 2)
    keys_remove(&table, &links[i]);
  CHECK(keys_find(&table, key_of(0)) == &twin);
  keys_remove(&table, &twin);
  for (uint32_t i = 0; i < COUNT; i++)
    CHECK(keys_find(&table, key_of(i)) == (i % 2 ? &links[i] : NULL));

  for (uint32_t i = 1; i < COUNT; i += 2)
    keys_remove(&table, &links[i]);
  CHECK(!table.buckets && !keys_find(&table, key_of(1)));
  return check_summary();
}
