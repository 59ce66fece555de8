/* Content hashes, by xxHash. Each takes the hash so far as its seed. */
#ifndef WEFT_BASE_HASH_H
#define WEFT_BASE_HASH_H

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t bytes) {
  return XXH3_64bits_withSeed(data, bytes, seed);
}

static inline uint64_t hash_text(uint64_t seed, const char *text) {
  return hash_bytes(seed, text, text ? strlen(text) + 1 : 0);
}

/* Hashes integers by value, so that no struct padding gets in. */
#define HASH(seed, ...)                                                                                      \
  hash_bytes((seed), (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

#endif
