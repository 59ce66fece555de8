/* Writing KTX2: a header, an index of the levels, the descriptor, keys with their values, and then the levels
 * from the smallest. */
#include "base/arena.h"
#include "base/format.h"
#include "io/pack.h"
#include "media/channel.h"
#include "media/containers/descriptor_write.h"
#include "media/containers/header.h"
#include "media/containers/ktx2_layout.h"
#include "media/containers/write.h"
#include "weft/weft.h"

#include <stdlib.h>

typedef struct ktx2_writer {
  arena arena;
  const encoding *job;
  const weft_container *from;
  ktx2_start header;
  ktx2_level index[CONTAINER_MOST_MIPS];
  const void *levels[CONTAINER_MOST_MIPS]; /* as they are stored */
  format_descriptor descriptor;
  uint8_t *pairs;
} ktx2_writer;

/* ---- The header ---- */

/* The bytes that a big-endian reader would have to swap as one. */
static uint32_t type_bytes(weft_format format) {
  if (format_is_compressed(format))
    return 1;
  uint32_t bits = channel_of(format, 0).bits;
  return bits % 8 ? weft_format_describe(format)->bytes : bits / 8;
}

static ktx2_start make_header(const weft_container *from) {
  uint32_t faces = from->cube ? 6 : 1;
  return (ktx2_start){.identifier = "\xabKTX 20\xbb\r\n\x1a\n",
                      .format = codes_of_format(from->format)->vulkan,
                      .type_bytes = type_bytes(from->format),
                      .width = from->width,
                      .height = from->height,
                      .depth = from->slices,
                      .layers = from->layers > faces ? from->layers / faces : 0,
                      .faces = faces,
                      .levels = from->mips};
}

/* ---- Keys and values ---- */

static bool is_kept(const weft_attribute *attribute) {
  return attribute->text && ktx2_is_users_key(attribute->name);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const weft_attribute *)a)->name, ((const weft_attribute *)b)->name);
}

static size_t value_bytes(const weft_attribute *pair) {
  return pair->text_bytes ? pair->text_bytes : strlen(pair->text) + 1;
}

/* Puts a pair into zeroed memory, unless `to` is NULL, and returns the bytes that it takes. */
static size_t put_pair(const weft_attribute *pair, uint8_t *to) {
  size_t key_bytes = strlen(pair->name) + 1;
  uint32_t bytes = (uint32_t)(key_bytes + value_bytes(pair));
  if (to) {
    memcpy(to, &bytes, sizeof bytes);
    memcpy(to + sizeof bytes, pair->name, key_bytes);
    memcpy(to + sizeof bytes + key_bytes, pair->text, value_bytes(pair));
  }
  return sizeof bytes + round_up(bytes, 4);
}

static weft_status put_pairs(ktx2_writer *writer, const weft_attribute *pairs, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    bytes += put_pair(&pairs[i], NULL);
  writer->pairs = ARENA_NEW(&writer->arena, uint8_t, bytes);
  if (!writer->pairs)
    return fail_memory(writer->job->error);
  for (size_t i = 0; i < count; i++)
    writer->header.pairs_bytes += (uint32_t)put_pair(&pairs[i], writer->pairs + writer->header.pairs_bytes);
  return WEFT_OK;
}

static weft_status make_pairs(ktx2_writer *writer) {
  const weft_metadata *metadata = &writer->job->desc->metadata;
  weft_attribute *pairs = ARENA_NEW(&writer->arena, weft_attribute, metadata->count + 1);
  const char *name = arena_printf(&writer->arena, "Weft %d.%d.%d", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR,
                                  WEFT_VERSION_PATCH);
  if (!pairs || !name)
    return fail_memory(writer->job->error);
  size_t count = 0;
  pairs[count++] = (weft_attribute){.name = "KTXwriter", .text = name};
  for (uint32_t i = 0; i < metadata->count; i++)
    if (is_kept(&metadata->attributes[i]))
      pairs[count++] = metadata->attributes[i];
  qsort(pairs, count, sizeof *pairs, compare_names);
  return put_pairs(writer, pairs, count);
}

/* ---- Levels ---- */

static weft_status choose_scheme(ktx2_writer *writer, const char *compression) {
  static const char *const schemes[] = {
      [SCHEME_NONE] = "none", [SCHEME_ZSTD] = "zstd", [SCHEME_ZLIB] = "zlib"};
  for (uint32_t scheme = 0; scheme < COUNT_OF(schemes); scheme++)
    if (schemes[scheme] && !strcmp(schemes[scheme], compression)) {
      writer->header.scheme = scheme;
      return WEFT_OK;
    }
  return fail(writer->job->error, WEFT_BAD_VALUE, NOWHERE,
              "the KTX2 file \"%s\" can have no compression \"%s\"; give \"none\", \"zlib\" or \"zstd\"",
              writer->job->path, compression);
}

static weft_status compress_level(ktx2_writer *writer, const weft_codec *codec, uint32_t level) {
  ktx2_level *entry = &writer->index[level];
  size_t room = entry->bytes + entry->bytes / 128 + 1024; /* more than either codec makes of noise */
  void *stored = arena_alloc(&writer->arena, room, 1);
  if (!stored)
    return fail_memory(writer->job->error);
  entry->packed_bytes = codec->compress(codec->context, writer->levels[level], entry->bytes, stored, room);
  writer->levels[level] = stored;
  return entry->packed_bytes ? WEFT_OK : encoding_failed(writer->job, "a level could not be compressed");
}

static weft_status make_levels(ktx2_writer *writer) {
  const char *compression = writer->job->desc->compression ? writer->job->desc->compression : "none";
  TRY(choose_scheme(writer, compression));
  for (uint32_t level = 0; level < writer->from->mips; level++) {
    weft_plane plane = weft_container_mip(writer->from, level);
    writer->levels[level] = plane.data;
    writer->index[level] = (ktx2_level){.packed_bytes = plane.bytes, .bytes = plane.bytes};
    if (writer->header.scheme)
      TRY(compress_level(writer, codec_find(compression), level));
  }
  return WEFT_OK;
}

/* ---- The file ---- */

/* A plain level starts at a multiple of 4 and of its block's size, which is a power of two. */
static void lay_out(ktx2_writer *writer) {
  ktx2_start *header = &writer->header;
  header->descriptor_offset = (uint32_t)(sizeof *header + header->levels * sizeof(ktx2_level));
  header->descriptor_bytes = writer->descriptor.total_bytes;
  header->pairs_offset = header->descriptor_offset + header->descriptor_bytes;
  uint64_t alignment = header->scheme ? 1 : MAX(weft_format_describe(writer->from->format)->bytes, 4);
  uint64_t end = (uint64_t)header->pairs_offset + header->pairs_bytes;
  for (uint32_t level = header->levels; level-- > 0;) {
    writer->index[level].offset = round_up(end, alignment);
    end = writer->index[level].offset + writer->index[level].packed_bytes;
  }
}

static weft_status write_levels(const ktx2_writer *writer) {
  static const uint8_t padding[16] = {0};
  const encoding *job = writer->job;
  uint64_t end = (uint64_t)writer->header.pairs_offset + writer->header.pairs_bytes;
  for (uint32_t level = writer->header.levels; level-- > 0;) {
    const ktx2_level *entry = &writer->index[level];
    TRY(encoding_write(job, padding, entry->offset - end, job->error));
    TRY(encoding_write(job, writer->levels[level], entry->packed_bytes, job->error));
    end = entry->offset + entry->packed_bytes;
  }
  return WEFT_OK;
}

static weft_status write_file(ktx2_writer *writer) {
  const encoding *job = writer->job;
  const ktx2_start *header = &writer->header;
  TRY(make_pairs(writer));
  TRY(make_levels(writer));
  lay_out(writer);
  TRY(encoding_write(job, header, sizeof *header, job->error));
  TRY(encoding_write(job, writer->index, header->levels * sizeof(ktx2_level), job->error));
  TRY(encoding_write(job, &writer->descriptor, header->descriptor_bytes, job->error));
  TRY(encoding_write(job, writer->pairs, header->pairs_bytes, job->error));
  return write_levels(writer);
}

weft_status encode_ktx2(const encoding *job, const weft_container *from) {
  ktx2_writer writer = {
      .job = job, .from = from, .header = make_header(from), .descriptor = format_descriptor_make(from)};
  weft_status status = write_file(&writer);
  arena_free(&writer.arena);
  return status;
}
