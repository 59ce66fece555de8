#include "media/deflate.h"

#include <string.h>

/* What does not shrink is stored, with five bytes before each block. */
size_t deflate_bound(size_t bytes) {
  return bytes + bytes / 256 + ISAL_DEF_MAX_HDR_SIZE + 64;
}

/* Whether any of a few samples has come before, within the window. */
static bool has_repeats(deflate_piece piece) {
  enum { SAMPLES = 8, SAMPLE_BYTES = 8 };
  if (piece.bytes < 2 * IGZIP_HIST_SIZE)
    return true;
  /* An odd step keeps them from all falling in one column of the picture. */
  size_t step = (piece.bytes - IGZIP_HIST_SIZE - SAMPLE_BYTES) / SAMPLES * 61 / 64 | 1;
  for (size_t i = 0; i < SAMPLES; i++) {
    const uint8_t *window = piece.data + i * step + step / 2;
    if (memmem(window, IGZIP_HIST_SIZE, window + IGZIP_HIST_SIZE, SAMPLE_BYTES))
      return true;
  }
  return false;
}

/* In noise, a wide window finds only chance matches, which take more time and more bits than they save. */
static uint16_t window_bits(deflate_piece piece) {
  enum { NARROW = 8 };
  return has_repeats(piece) ? ISAL_DEF_MAX_HIST_BITS : NARROW;
}

size_t deflate_write(deflater *deflater, deflate_piece piece, uint8_t *to) {
  static const uint8_t header[] = {0x78, 0x01}; /* a window of 32 KiB, and the fastest kind of search */
  size_t before = piece.is_first ? sizeof header : 0;
  memcpy(to, header, before);
  struct isal_zstream *stream = &deflater->stream;
  isal_deflate_stateless_init(stream);
  stream->level = 2;
  stream->hist_bits = window_bits(piece);
  stream->level_buf = deflater->tables;
  stream->level_buf_size = sizeof deflater->tables;
  stream->next_in = (uint8_t *)piece.data;
  stream->avail_in = (uint32_t)piece.bytes;
  stream->next_out = to + before;
  stream->avail_out = (uint32_t)(deflate_bound(piece.bytes) - sizeof header - sizeof(uint32_t));
  stream->end_of_stream = piece.is_last;
  stream->flush = piece.is_last ? NO_FLUSH : FULL_FLUSH;
  return isal_deflate_stateless(stream) == COMP_OK ? before + stream->total_out : 0;
}
