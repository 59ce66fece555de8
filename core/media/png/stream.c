#include "media/png/stream.h"

#include "base/number.h"

#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 256 << 10 };

struct pixel_stream {
  int descriptor;
  off_t offset; /* of what follows the buffer */
  uint8_t *next, *end;
  char type[4];            /* of the chunk that is being read */
  uint32_t left, checksum; /* how much of its data is still to come, and the CRC so far */
  struct inflate_state inflater;
  uint8_t buffer[BUFFER_BYTES];
};

/* ---- Chunks ---- */

/* Whether the buffer has, or could be given, that many bytes. */
static bool fill(pixel_stream *stream, size_t bytes) {
  size_t held = (size_t)(stream->end - stream->next);
  if (held >= bytes)
    return true;
  memmove(stream->buffer, stream->next, held);
  ssize_t more = pread(stream->descriptor, stream->buffer + held, BUFFER_BYTES - held, stream->offset);
  more = MAX(more, 0);
  stream->offset += more;
  stream->next = stream->buffer;
  stream->end = stream->buffer + held + more;
  return held + (size_t)more >= bytes;
}

static uint32_t take_word(pixel_stream *stream) {
  uint32_t word;
  memcpy(&word, stream->next, sizeof word);
  stream->next += sizeof word;
  return be32toh(word);
}

static bool begin_chunk(pixel_stream *stream) {
  if (!fill(stream, 8))
    return false;
  stream->left = take_word(stream);
  memcpy(stream->type, stream->next, sizeof stream->type);
  stream->next += sizeof stream->type;
  stream->checksum = libdeflate_crc32(0, stream->type, sizeof stream->type);
  return true;
}

static bool is_type(const pixel_stream *stream, const char *type) {
  return memcmp(stream->type, type, sizeof stream->type) == 0;
}

/* Passes over as much of the chunk's data as is at hand, and returns how much. 0 at the file's end. */
static uint32_t take_data(pixel_stream *stream) {
  if (!fill(stream, 1))
    return 0;
  uint32_t bytes = MIN(stream->left, (uint32_t)(stream->end - stream->next));
  stream->checksum = libdeflate_crc32(stream->checksum, stream->next, bytes);
  stream->next += bytes;
  stream->left -= bytes;
  return bytes;
}

static bool end_chunk(pixel_stream *stream) {
  while (stream->left)
    if (!take_data(stream))
      return false;
  return fill(stream, 4) && take_word(stream) == stream->checksum;
}

/* ---- Inflating ---- */

static bool feed(pixel_stream *stream) {
  while (!stream->left)
    if (!end_chunk(stream) || !begin_chunk(stream) || !is_type(stream, "IDAT"))
      return false;
  stream->inflater.avail_in = take_data(stream);
  stream->inflater.next_in = stream->next - stream->inflater.avail_in;
  return stream->inflater.avail_in > 0;
}

/* Stops when `to` is full or the data ends. False if it is damaged. */
static bool inflate_into(pixel_stream *stream, uint8_t *to, size_t bytes) {
  struct inflate_state *inflater = &stream->inflater;
  inflater->next_out = to;
  inflater->avail_out = (uint32_t)bytes;
  while (isal_inflate(inflater) == ISAL_DECOMP_OK) {
    if (!inflater->avail_out || inflater->block_state == ISAL_BLOCK_FINISH)
      return true;
    if (inflater->avail_in || !feed(stream))
      return false;
  }
  return false;
}

pixel_stream *pixel_stream_open(int descriptor, off_t offset) {
  pixel_stream *stream = malloc(sizeof *stream);
  if (!stream)
    return NULL;
  stream->descriptor = descriptor;
  stream->offset = offset;
  stream->next = stream->end = stream->buffer;
  isal_inflate_init(&stream->inflater);
  stream->inflater.crc_flag = ISAL_ZLIB;
  if (begin_chunk(stream) && feed(stream))
    return stream;
  free(stream);
  return NULL;
}

bool pixel_stream_read(pixel_stream *stream, uint8_t *to, size_t bytes) {
  return inflate_into(stream, to, bytes) && !stream->inflater.avail_out;
}

/* A chunk that a reader may skip has a small first letter. */
static bool is_optional(const pixel_stream *stream) {
  return stream->type[0] >= 'a' && stream->type[0] <= 'z';
}

bool pixel_stream_ends(pixel_stream *stream) {
  uint8_t extra;
  if (!inflate_into(stream, &extra, 1) || !stream->inflater.avail_out)
    return false;
  do
    if (!end_chunk(stream) || !begin_chunk(stream))
      return false;
  while (is_optional(stream));
  return is_type(stream, "IEND") && end_chunk(stream);
}
