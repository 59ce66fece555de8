#include "media/exr/zip.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

enum { BIAS = 128 }; /* of each difference */

static void split_differences(const uint8_t *restrict from, size_t pairs, uint8_t *restrict even,
                              uint8_t *restrict odd) {
  even[0] = from[0];
  odd[0] = (uint8_t)(from[1] - from[2 * pairs - 2] + BIAS);
  for (size_t i = 1; i < pairs; i++) {
    even[i] = (uint8_t)(from[2 * i] - from[2 * i - 2] + BIAS);
    odd[i] = (uint8_t)(from[2 * i + 1] - from[2 * i - 1] + BIAS);
  }
}

size_t exr_zip_bound(size_t bytes) {
  return 2 * deflate_bound(bytes / 2);
}

/* Low bytes are noisy and high ones smooth, so a piece for each, with codes of its own, saves up to 8%. */
static size_t deflate_quickly(deflater *deflater, const uint8_t *from, size_t pairs, uint8_t *to) {
  size_t even = deflate_write(deflater, (deflate_piece){from, pairs, .is_first = true}, to);
  size_t odd = deflate_write(deflater, (deflate_piece){from + pairs, pairs, .is_last = true}, to + even);
  if (!even || !odd)
    return 0;
  return (size_t)(put_big_endian(to + even + odd, libdeflate_adler32(1, from, 2 * pairs)) - to);
}

static size_t deflate_closely(const uint8_t *from, size_t bytes, uint8_t *to) {
  enum { LEVEL = 4 };
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
  size_t size = compressor ? libdeflate_zlib_compress(compressor, from, bytes, to, exr_zip_bound(bytes)) : 0;
  libdeflate_free_compressor(compressor);
  return size;
}

/* On noise, ISA-L does as well as libdeflate in a sixth of the time. But it misses repeats, so a chunk that
 * shrinks enough to be made of those is done again. Floats shrink less, and repeat in shorter runs. */
size_t exr_zip(deflater *deflater, exr_chunk chunk, uint8_t *spare, uint8_t *to) {
  size_t pairs = chunk.bytes / 2;
  split_differences(chunk.data, pairs, spare, spare + pairs);
  size_t size = deflate_quickly(deflater, spare, pairs, to);
  bool is_repetitive = size < chunk.bytes / (chunk.value_bytes == 2 ? 12 : 2);
  return is_repetitive ? deflate_closely(spare, chunk.bytes, to) : size;
}

typedef uint8_t eight_bytes __attribute__((vector_size(8)));

static uint64_t add_bytes(uint64_t a, uint64_t b) {
  return (uint64_t)((eight_bytes)a + (eight_bytes)b);
}

/* A running sum, which no compiler makes vector code of. Three shifts give it within a word. */
static void sum_differences(uint8_t *data, size_t bytes) {
  const uint64_t ones = UINT64_C(0x0101010101010101);
  uint8_t sum = BIAS; /* which the first byte lacks */
  size_t at = 0;
  for (uint64_t word; at + sizeof word <= bytes; at += sizeof word) {
    memcpy(&word, data + at, sizeof word);
    word = le64toh(word) ^ BIAS * ones;
    word = add_bytes(word, word << 8);
    word = add_bytes(word, word << 16);
    word = add_bytes(word, word << 32);
    memcpy(data + at, &(uint64_t){htole64(add_bytes(word, sum * ones))}, sizeof word);
    sum += word >> 56;
  }
  for (; at < bytes; at++)
    data[at] = sum += data[at] - BIAS;
}

static void merge(const uint8_t *restrict even, const uint8_t *restrict odd, size_t pairs,
                  uint8_t *restrict to) {
  for (size_t i = 0; i < pairs; i++) {
    to[2 * i] = even[i];
    to[2 * i + 1] = odd[i];
  }
}

bool exr_unzip(uint8_t *chunk, size_t zipped_bytes, size_t bytes, uint8_t *spare) {
  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  bool is_whole = inflater && libdeflate_zlib_decompress(inflater, chunk, zipped_bytes, spare, bytes, NULL) ==
                                  LIBDEFLATE_SUCCESS;
  libdeflate_free_decompressor(inflater);
  if (!is_whole)
    return false;
  sum_differences(spare, bytes);
  merge(spare, spare + bytes / 2, bytes / 2, chunk);
  return true;
}
