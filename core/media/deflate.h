/* Writing a zlib stream in pieces that need nothing of each other, so that any thread may make any of them.
 * ISA-L does it: it is several times as fast as libdeflate, which can only make a stream whole. */
#ifndef WEFT_MEDIA_DEFLATE_H
#define WEFT_MEDIA_DEFLATE_H

#include <isa-l/igzip_lib.h>
#include <stdbool.h>
#include <stddef.h>

/* Working memory, which needs no setting up. */
typedef struct deflater {
  struct isal_zstream stream;
  uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
} deflater;

typedef struct deflate_piece {
  const uint8_t *data;
  size_t bytes;           /* at least 2 */
  bool is_first, is_last; /* the first gets the stream's header; the caller adds the checksum to the last */
} deflate_piece;

/* The most that a piece of this size can become, with the header and the checksum. */
size_t deflate_bound(size_t bytes);

/* Writes the piece to `to`, which has room for its bound, and returns the size. 0 if the library fails. */
size_t deflate_write(deflater *deflater, deflate_piece piece, uint8_t *to);

/* As zlib and PNG store their numbers. Returns what follows. */
static inline uint8_t *put_big_endian(uint8_t *to, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8)
    *to++ = (uint8_t)(value >> shift);
  return to;
}

#endif
