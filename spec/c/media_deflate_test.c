/* Pieces of a zlib stream are what zlib reads back, and the same wherever the deflater lies in memory. */
#include "check.h"
#include "media/deflate.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The library's fault showed in one place of a hundred, with the address's bits from the 16th up. */
enum { PLACES = 1024, STRIDE = 1 << 16, MOST_BYTES = 400000 };

static uint8_t data[MOST_BYTES], packed[2][2 * MOST_BYTES], unpacked[MOST_BYTES];

static size_t pack(deflater *deflater, size_t bytes, uint8_t *to) {
  size_t half = bytes / 2;
  size_t first = deflate_write(deflater, (deflate_piece){data, half, .is_first = true}, to);
  size_t last =
      deflate_write(deflater, (deflate_piece){data + half, bytes - half, .is_last = true}, to + first);
  CHECK(first && last);
  return (size_t)(put_big_endian(to + first + last, (uint32_t)adler32(1, data, (uInt)bytes)) - to);
}

static void reads_back(deflater *deflater, size_t bytes, unsigned values) {
  uint32_t state = (uint32_t)bytes;
  for (size_t i = 0; i < bytes; i++) {
    state = state * 1664525 + 1013904223;
    data[i] = (uint8_t)((state >> 20) % values);
  }
  uLongf found = MOST_BYTES;
  CHECK(uncompress(unpacked, &found, packed[0], pack(deflater, bytes, packed[0])) == Z_OK);
  CHECK(found == bytes && !memcmp(unpacked, data, bytes));
}

static void is_the_same_anywhere(char *room) {
  enum { BYTES = 256 };
  for (size_t i = 0; i < BYTES; i++)
    data[i] = (uint8_t)(i % 8 + i / 64);
  size_t bytes = pack((deflater *)room, BYTES, packed[0]);
  int others = 0;
  for (size_t place = 1; place < PLACES; place++)
    others += pack((deflater *)(room + place * STRIDE), BYTES, packed[1]) != bytes ||
              memcmp(packed[0], packed[1], bytes) != 0;
  CHECK(others == 0);
}

int main(void) {
  char *room = malloc((size_t)PLACES * STRIDE + sizeof(deflater));
  if (!CHECK(room))
    return check_summary();
  for (size_t bytes = 4; bytes <= MOST_BYTES; bytes += bytes / 3)
    for (unsigned values = 1; values <= 256; values *= 4)
      reads_back((deflater *)room, bytes, values);
  is_the_same_anywhere(room);
  free(room);
  return check_summary();
}
