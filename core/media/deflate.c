#include "media/deflate.h"

#include <string.h>

/* The library may be unable to store a block that has not shrunk. At worst, a match of four bytes takes six.
 */
size_t deflate_bound(size_t bytes) {
  return bytes + bytes / 2 + 2 * (size_t)ISAL_DEF_MAX_HDR_SIZE + 64;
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

/* With nothing before its first byte, ISA-L 2.30 hashes an address by mistake, so that a file's bytes would
 * differ from run to run. So that byte is stored as a block of its own, and is the dictionary for the rest.
 */
static size_t write_opening(deflate_piece piece, uint8_t *to) {
  static const uint8_t header[] = {0x78, 0x01}; /* a window of 32 KiB, and the fastest kind of search */
  const uint8_t stored[] = {0, 1, 0, 0xfe, 0xff, piece.data[0]};
  size_t before = piece.is_first ? sizeof header : 0;
  memcpy(to, header, before);
  memcpy(to + before, stored, sizeof stored);
  return before + sizeof stored;
}

size_t deflate_write(deflater *deflater, deflate_piece piece, uint8_t *to) {
  size_t before = write_opening(piece, to);
  struct isal_zstream *stream = &deflater->stream;
  isal_deflate_init(stream);
  stream->level = 2;
  stream->hist_bits = window_bits(piece);
  stream->level_buf = deflater->tables;
  stream->level_buf_size = sizeof deflater->tables;
  if (isal_deflate_set_dict(stream, (uint8_t *)piece.data, 1) != COMP_OK)
    return 0;
  stream->next_in = (uint8_t *)piece.data + 1;
  stream->avail_in = (uint32_t)piece.bytes - 1;
  stream->next_out = to + before;
  stream->avail_out = (uint32_t)(deflate_bound(piece.bytes) - before - sizeof(uint32_t));
  stream->end_of_stream = piece.is_last;
  stream->flush = piece.is_last ? NO_FLUSH : FULL_FLUSH;
  bool is_whole = isal_deflate(stream) == COMP_OK && !stream->avail_in && stream->avail_out;
  return is_whole ? before + stream->total_out : 0;
}
