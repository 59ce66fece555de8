#include "media/png/chunks.h"

#include "media/deflate.h"
#include "media/numbers.h"
#include "media/tags.h"

#include <libdeflate.h>
#include <stdlib.h>

enum { MOST_NAME_BYTES = 79 };

/* The data is in two parts. */
static void write_chunk(FILE *stream, const char *type, byte_span first, byte_span second) {
  uint8_t word[4];
  put_big_endian(word, (uint32_t)(first.bytes + second.bytes));
  fwrite(word, 1, sizeof word, stream);
  uint32_t checksum = 0;
  const byte_span parts[] = {{(const uint8_t *)type, 4}, first, second};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (parts[i].bytes) {
      fwrite(parts[i].data, 1, parts[i].bytes, stream);
      checksum = libdeflate_crc32(checksum, parts[i].data, parts[i].bytes);
    }
  put_big_endian(word, checksum);
  fwrite(word, 1, sizeof word, stream);
}

/* ---- Numbers ---- */

typedef struct fields {
  uint8_t data[32];
  size_t bytes;
} fields;

static void add(fields *to, const double *numbers, uint32_t count, size_t each_bytes, double unit) {
  for (uint32_t i = 0; i < count; i++)
    for (size_t left = each_bytes; left; left--)
      to->data[to->bytes++] = (uint8_t)((uint64_t)llround(numbers[i] * unit) >> 8 * (left - 1));
}

static void write_fields(const encoding *job, const char *type, const fields *from) {
  write_chunk(job->stream, type, (byte_span){from->data, from->bytes}, (byte_span){0});
}

/* Does nothing without `numbers`. */
static void write_numbers(const encoding *job, const char *type, const double *numbers, uint32_t count,
                          size_t each_bytes, double unit) {
  fields chunk = {0};
  if (!numbers)
    return;
  add(&chunk, numbers, count, each_bytes, unit);
  write_fields(job, type, &chunk);
}

static void write_primaries(const encoding *job, const double primaries[8]) {
  fields chunk = {0};
  add(&chunk, primaries + 6, 2, 4, PNG_UNIT);
  add(&chunk, primaries, 6, 4, PNG_UNIT);
  write_fields(job, "cHRM", &chunk);
}

static void write_mastering(const encoding *job) {
  const double *primaries = metadata_numbers(&job->desc->metadata, "mastering_primaries", 8);
  const double *luminance = metadata_numbers(&job->desc->metadata, "mastering_luminance", 2);
  if (!primaries || !luminance)
    return;
  fields chunk = {0};
  add(&chunk, primaries, 8, 2, MASTERING_UNIT);
  add(&chunk, (double[]){luminance[1], luminance[0]}, 2, 4, NIT_UNIT);
  write_fields(job, "mDCV", &chunk);
}

/* With no unit, the two densities give only their ratio. */
static void write_pixel_aspect(const encoding *job) {
  uint32_t aspect[2];
  if (!pixel_aspect_of(&job->desc->metadata, UINT16_MAX, aspect))
    return;
  fields chunk = {0};
  add(&chunk, (double[]){aspect[1], aspect[0]}, 2, 4, 1);
  chunk.bytes++;
  write_fields(job, "pHYs", &chunk);
}

/* ---- Colour ---- */

static weft_status write_profile(const encoding *job, const void *profile, size_t bytes) {
  enum { LEVEL = 6 };
  static const uint8_t name_and_method[] = "ICC profile\0";
  struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(LEVEL);
  size_t room = libdeflate_zlib_compress_bound(NULL, bytes);
  uint8_t *deflated = deflater ? malloc(room) : NULL;
  weft_status status = deflated ? WEFT_OK : fail_memory(job->error);
  if (deflated)
    write_chunk(job->stream, "iCCP", (byte_span){name_and_method, sizeof name_and_method},
                (byte_span){deflated, libdeflate_zlib_compress(deflater, profile, bytes, deflated, room)});
  free(deflated);
  libdeflate_free_compressor(deflater);
  return status;
}

static const double *cicp_of(weft_space space) {
  static const double tags[WEFT_SPACE_ACESCG + 1][4] = {[WEFT_SPACE_REC709] = {1, 1, 0, 1},
                                                        [WEFT_SPACE_P3] = {12, 13, 0, 1},
                                                        [WEFT_SPACE_PQ] = {9, 16, 0, 1},
                                                        [WEFT_SPACE_HLG] = {9, 18, 0, 1}};
  return tags[space][0] ? tags[space] : NULL;
}

static weft_status write_colour(const encoding *job) {
  const weft_metadata *metadata = &job->desc->metadata;
  size_t bytes;
  const void *profile = metadata_bytes(metadata, TAG_PROFILE, &bytes);
  const double *cicp = metadata_numbers(metadata, TAG_CICP, 4),
               *gamma = metadata_numbers(metadata, TAG_GAMMA, 1);
  const double *primaries = metadata_numbers(metadata, TAG_PRIMARIES, 8);
  write_numbers(job, "cICP", cicp || profile || gamma || primaries ? cicp : cicp_of(job->from->space), 4, 1,
                1);
  write_numbers(job, "sRGB", profile ? NULL : metadata_numbers(metadata, TAG_SRGB, 1), 1, 1, 1);
  write_numbers(job, "gAMA", gamma ? &(double){1 / *gamma} : NULL, 1, 4, PNG_UNIT);
  if (primaries)
    write_primaries(job, primaries);
  return profile ? write_profile(job, profile, bytes) : WEFT_OK;
}

/* ---- Texts ---- */

static bool is_ascii(const char *text, char lowest) {
  for (; *text; text++)
    if (*text < lowest || *text > '~')
      return false;
  return true;
}

/* Those that have a chunk of their own are not also written as texts. */
static bool is_for_text(const char *name) {
  return *name && strlen(name) <= MOST_NAME_BYTES && is_ascii(name, ' ') && !is_tag(name) &&
         strcmp(name, "pixel_aspect") != 0 && strcmp(name, "light_levels") != 0 &&
         strstr(name, "mastering_") != name;
}

/* After the name and its zero, an international text has four more: it is not deflated, and has no language.
 */
static void write_text(const encoding *job, const weft_attribute *attribute) {
  char numbers[NUMBERS_TEXT_BYTES];
  const char *text = attribute->text ? attribute->text : numbers;
  if (!attribute->text && !numbers_format(attribute->numbers, attribute->number_count, numbers))
    return;
  char head[MOST_NAME_BYTES + 5] = {0};
  size_t name_bytes = strlen(attribute->name);
  memcpy(head, attribute->name, name_bytes);
  bool is_plain = is_ascii(text, '\n');
  write_chunk(job->stream, is_plain ? "tEXt" : "iTXt",
              (byte_span){(uint8_t *)head, name_bytes + (is_plain ? 1 : 5)},
              (byte_span){(const uint8_t *)text, strlen(text)});
}

weft_status chunks_write(const encoding *job) {
  const weft_metadata *metadata = &job->desc->metadata;
  TRY(write_colour(job));
  write_mastering(job);
  write_numbers(job, "cLLI", metadata_numbers(metadata, "light_levels", 2), 2, 4, NIT_UNIT);
  write_pixel_aspect(job);
  for (uint32_t i = 0; i < metadata->count; i++)
    if (is_for_text(metadata->attributes[i].name))
      write_text(job, &metadata->attributes[i]);
  return WEFT_OK;
}
