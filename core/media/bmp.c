/* BMP with no palette, by stb_image. */
#include "media/stb_reader.h"

#include "media/tags.h"

#include <stdlib.h>
#include <unistd.h>

/* The fields of the second header are counted from the file's start. */
enum {
  SECOND_HEADER_AT = 14,
  BITS_AT = 28,
  COMPRESSION_AT = 30,
  DENSITY_AT = 38,
  SPACE_AT = 70,
  PROFILE_AT = 126
};
enum { USUAL_HEADER_BYTES = 40, NEWER_HEADER_BYTES = 108, NEWEST_HEADER_BYTES = 124 };

static uint32_t word_at(const uint8_t *head, size_t at) {
  return head[at] | head[at + 1] << 8 | head[at + 2] << 16 | (uint32_t)head[at + 3] << 24;
}

bool is_plain_bmp_header(const uint8_t *head) {
  enum { PLAIN = 0, MASKED = 3, PIXELS_AT = 10, MASKS_BYTES = 12 };
  uint32_t bytes = word_at(head, SECOND_HEADER_AT), compression = word_at(head, COMPRESSION_AT);
  bool masks_follow = bytes == USUAL_HEADER_BYTES && compression == MASKED;
  return (bytes == USUAL_HEADER_BYTES || bytes == NEWER_HEADER_BYTES || bytes == NEWEST_HEADER_BYTES) &&
         word_at(head, PIXELS_AT) == SECOND_HEADER_AT + bytes + (masks_follow ? MASKS_BYTES : 0) &&
         head[BITS_AT] >= 16 && (compression == PLAIN || compression == MASKED);
}

/* A profile that is only linked to, by a file's name, is left alone. */
static void note_profile(const decoding *job, const uint8_t *head) {
  uint32_t bytes = word_at(head, PROFILE_AT + 4);
  if (memcmp(head + SPACE_AT, "DEBM", 4) != 0 || bytes > MOST_BINARY_BYTES)
    return;
  void *profile = malloc(bytes);
  off_t offset = SECOND_HEADER_AT + (off_t)word_at(head, PROFILE_AT);
  if (profile && pread(fileno(job->stream), profile, bytes, offset) == bytes)
    metadata_set_bytes(job->metadata, TAG_PROFILE, profile, bytes);
  free(profile);
}

weft_status decode_bmp(decoding *job) {
  uint8_t head[SECOND_HEADER_AT + NEWEST_HEADER_BYTES] = {0};
  if (job->metadata && pread(fileno(job->stream), head, sizeof head, 0) > 0) {
    note_pixel_aspect(job->metadata, word_at(head, DENSITY_AT + 4), word_at(head, DENSITY_AT));
    if (word_at(head, SECOND_HEADER_AT) == NEWEST_HEADER_BYTES)
      note_profile(job, head);
  }
  return decode_with_stb(job, (stored_picture){.format = WEFT_FORMAT_RGBA8}, "");
}
