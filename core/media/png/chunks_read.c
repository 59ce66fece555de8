#include "media/png/chunks.h"

#include "media/tags.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNATURE_BYTES = 8, CHUNK_HEAD = 8, CHUNK_TAIL = 4, MOST_TEXT_BYTES = 64 << 10 };

/* Its data is followed by a zero. */
typedef struct chunk {
  const uint8_t *data;
  size_t bytes;
  weft_metadata *metadata;
} chunk;

static uint32_t big_endian(const uint8_t *at, size_t bytes) {
  uint32_t value = 0;
  for (size_t i = 0; i < bytes; i++)
    value = value << 8 | at[i];
  return value;
}

/* ---- Numbers ---- */

static void note_numbers(const chunk *chunk, const char *name, size_t at, uint32_t count, size_t each_bytes,
                         double unit) {
  double numbers[8];
  for (uint32_t i = 0; i < count; i++)
    numbers[i] = big_endian(chunk->data + at + i * each_bytes, each_bytes) / unit;
  metadata_set_numbers(chunk->metadata, name, numbers, count);
}

static void note_cicp(const chunk *chunk) {
  note_numbers(chunk, TAG_CICP, 0, 4, 1, 1);
}

static void note_srgb(const chunk *chunk) {
  note_numbers(chunk, TAG_SRGB, 0, 1, 1, 1);
}

static void note_gamma(const chunk *chunk) {
  if (big_endian(chunk->data, 4))
    metadata_set_number(chunk->metadata, TAG_GAMMA, (double)PNG_UNIT / big_endian(chunk->data, 4));
}

/* White comes first. */
static void note_primaries(const chunk *chunk) {
  double primaries[8];
  for (size_t i = 0; i < 8; i++)
    primaries[(i + 6) % 8] = (double)(int32_t)big_endian(chunk->data + 4 * i, 4) / PNG_UNIT;
  if (primaries[7] > 0)
    metadata_set_numbers(chunk->metadata, TAG_PRIMARIES, primaries, 8);
}

static void note_density(const chunk *chunk) {
  note_pixel_aspect(chunk->metadata, big_endian(chunk->data + 4, 4), big_endian(chunk->data, 4));
}

static void note_mastering(const chunk *chunk) {
  note_numbers(chunk, "mastering_primaries", 0, 8, 2, MASTERING_UNIT);
  double least = big_endian(chunk->data + 20, 4), most = big_endian(chunk->data + 16, 4);
  metadata_set_numbers(chunk->metadata, "mastering_luminance", (double[]){least / NIT_UNIT, most / NIT_UNIT},
                       2);
}

static void note_light_levels(const chunk *chunk) {
  note_numbers(chunk, "light_levels", 0, 2, 4, NIT_UNIT);
}

/* ---- Texts ---- */

/* The offset that follows the next zero from `at` on, which may be past the chunk's end. */
static size_t after_zero(const chunk *chunk, size_t at) {
  return at < chunk->bytes ? at + strlen((const char *)chunk->data + at) + 1 : at;
}

/* The rest of the chunk, with a zero after it, for the caller to free; NULL if it is damaged or too long. */
static char *inflate_rest(const chunk *chunk, size_t at, size_t most, size_t *bytes) {
  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  char *result = inflater && at < chunk->bytes ? malloc(most + 1) : NULL;
  if (result &&
      libdeflate_zlib_decompress(inflater, chunk->data + at, chunk->bytes - at, result, most, bytes)) {
    free(result);
    result = NULL;
  }
  if (result)
    result[*bytes] = '\0';
  libdeflate_free_decompressor(inflater);
  return result;
}

/* One that cannot be inflated gives a profile of one byte, which shows as a damaged one. */
static void note_profile(const chunk *chunk) {
  size_t bytes;
  char *profile = inflate_rest(chunk, after_zero(chunk, 0) + 1, MOST_BINARY_BYTES, &bytes);
  metadata_set_bytes(chunk->metadata, TAG_PROFILE, profile ? profile : "", profile ? bytes : 1);
  free(profile);
}

/* XMP and ImageMagick's copies of other blocks speak of an orientation and colours that have been honoured.
 */
static void note_text_at(const chunk *chunk, size_t at, bool is_deflated) {
  const char *name = (const char *)chunk->data;
  if (!*name || at > chunk->bytes || is_tag(name) || !strcmp(name, "XML:com.adobe.xmp") ||
      strstr(name, "Raw profile type") == name || strstr(name, "exif:") == name)
    return;
  size_t bytes;
  char *inflated = is_deflated ? inflate_rest(chunk, at, MOST_TEXT_BYTES, &bytes) : NULL;
  if (inflated || !is_deflated)
    metadata_set_text(chunk->metadata, name, inflated ? inflated : name + at);
  free(inflated);
}

static void note_plain_text(const chunk *chunk) {
  note_text_at(chunk, after_zero(chunk, 0), false);
}

static void note_deflated_text(const chunk *chunk) {
  note_text_at(chunk, after_zero(chunk, 0) + 1, true);
}

/* The name is followed by two bytes about compression, a language, and the name in that. */
static void note_international_text(const chunk *chunk) {
  size_t at = after_zero(chunk, 0);
  if (at + 2 < chunk->bytes)
    note_text_at(chunk, after_zero(chunk, after_zero(chunk, at + 2)), chunk->data[at]);
}

/* ---- Finding them ---- */

static const struct chunk_kind {
  const char *type;
  size_t bytes; /* 0 for any number */
  void (*note)(const chunk *chunk);
} KINDS[] = {
    {"cICP", 4, note_cicp},
    {"iCCP", 0, note_profile},
    {"sRGB", 1, note_srgb},
    {"gAMA", 4, note_gamma},
    {"cHRM", 32, note_primaries},
    {"pHYs", 9, note_density},
    {"mDCV", 24, note_mastering},
    {"mDCv", 24, note_mastering}, /* as the drafts of the standard spelled it, and the next but one */
    {"cLLI", 8, note_light_levels},
    {"cLLi", 8, note_light_levels},
    {"tEXt", 0, note_plain_text},
    {"zTXt", 0, note_deflated_text},
    {"iTXt", 0, note_international_text},
};

/* The data of the chunk at `offset`, for the caller to free; NULL if it is damaged or too long. */
static uint8_t *load(int file, off_t offset, const uint8_t head[CHUNK_HEAD]) {
  size_t bytes = big_endian(head, 4);
  uint8_t *data = bytes <= MOST_BINARY_BYTES ? malloc(bytes + CHUNK_TAIL) : NULL;
  if (data && pread(file, data, bytes + CHUNK_TAIL, offset + CHUNK_HEAD) == (ssize_t)(bytes + CHUNK_TAIL) &&
      libdeflate_crc32(libdeflate_crc32(0, head + 4, 4), data, bytes) == big_endian(data + bytes, 4)) {
    data[bytes] = 0;
    return data;
  }
  free(data);
  return NULL;
}

static void note_chunk(const decoding *job, off_t offset, const uint8_t head[CHUNK_HEAD]) {
  size_t bytes = big_endian(head, 4);
  for (const struct chunk_kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
    if (memcmp(head + 4, kind->type, 4) != 0 || (kind->bytes && kind->bytes != bytes))
      continue;
    uint8_t *data = load(fileno(job->stream), offset, head);
    if (data)
      kind->note(&(chunk){data, bytes, job->metadata});
    free(data);
  }
}

/* Texts and EXIF may follow the pixels, which are often thousands of chunks of one size. Returns how many of
 * those can be passed at once: up to a far one with the same head, if there is such a one. */
static off_t like_chunks(int file, off_t offset, const uint8_t head[CHUNK_HEAD], off_t step) {
  struct stat status;
  uint8_t far[CHUNK_HEAD];
  off_t count = fstat(file, &status) == 0 ? (status.st_size - offset) / step - 1 : 0;
  for (; count > 1; count /= 2)
    if (pread(file, far, CHUNK_HEAD, offset + count * step) == CHUNK_HEAD && !memcmp(far, head, CHUNK_HEAD))
      return count;
  return 1;
}

byte_span chunks_read(const decoding *job) {
  int file = fileno(job->stream);
  byte_span exif = {0};
  uint8_t head[CHUNK_HEAD];
  off_t step, last_step = 0;
  for (off_t offset = SIGNATURE_BYTES;
       pread(file, head, CHUNK_HEAD, offset) == CHUNK_HEAD && memcmp(head + 4, "IEND", 4) != 0;
       offset += step) {
    step = CHUNK_HEAD + (off_t)big_endian(head, 4) + CHUNK_TAIL;
    bool is_repeat = step == last_step;
    last_step = step;
    if (is_repeat && !memcmp(head + 4, "IDAT", 4))
      step *= like_chunks(file, offset, head, step);
    else if (!memcmp(head + 4, "eXIf", 4) && !exif.data && (exif.data = load(file, offset, head)))
      exif.bytes = big_endian(head, 4);
    else if (job->metadata)
      note_chunk(job, offset, head);
  }
  return exif;
}
