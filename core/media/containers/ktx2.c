/* The header of a KTX2 file, with its index of levels and its keys and values. */
#include "io/pack.h"
#include "media/containers/ktx2_colour.h"
#include "media/containers/ktx2_layout.h"
#include "media/containers/unread.h"
#include "media/tags.h"

#include <stdlib.h>

enum { MODEL_ETC1S = 163, MODEL_UASTC = 166, MODEL_UASTC_HDR_6X6 = 168 };
enum { MOST_PAIRS_BYTES = 16 << 20 };

/* A header that claims more of a level's bytes than these cannot be true. */
enum { MOST_ZSTD_RATIO = 32768, MOST_ZLIB_RATIO = 1032 };

static weft_status refuse_basis(const container_header *header, const char *kind) {
  return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
              "the KTX2 file \"%s\" holds Basis Universal (%s), which Weft does not read; convert it with "
              "`ktx transcode --target bc7`",
              header->job->path, kind);
}

static weft_status take_format(container_header *header, const ktx2_start *start, uint32_t model) {
  if (start->scheme == SCHEME_BASIS_LZ || model == MODEL_ETC1S)
    return refuse_basis(header, "ETC1S in BasisLZ");
  if (model >= MODEL_UASTC && model <= MODEL_UASTC_HDR_6X6)
    return refuse_basis(header, "UASTC");
  const format_codes *codes = codes_of_vulkan(start->format);
  if (!codes)
    return header_refuse(header, unread_vulkan(start->format).text);
  if (start->scheme > SCHEME_ZLIB)
    return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" has the supercompression %u, which Weft does not read; use zstd, zlib or none",
                header->job->path, start->scheme);
  header_take_codes(header, codes);
  header->codec = start->scheme ? codec_find(start->scheme == SCHEME_ZSTD ? "zstd" : "zlib") : NULL;
  return WEFT_OK;
}

static weft_status take_shape(container_header *header, const ktx2_start *start) {
  weft_container *shape = &header->shape;
  if (start->faces != 1 && start->faces != 6)
    return decoding_damaged(header->job, "it has neither one face nor six");
  shape->width = start->width;
  shape->height = MAX(start->height, 1);
  shape->slices = start->depth;
  shape->mips = MAX(start->levels, 1);
  shape->cube = start->faces == 6;
  header->wants_mips = !start->levels;
  return header_settle_shape(header, (uint64_t)MAX(start->layers, 1) * start->faces);
}

static weft_status take_level(container_header *header, const ktx2_start *start, uint32_t mip) {
  ktx2_level level;
  TRY(header_read(header, sizeof *start + mip * sizeof level, sizeof level, &level));
  uint64_t stride = header_layer_bytes(header, mip);
  uint64_t bytes = stride * weft_container_mip(&header->shape, mip).layers;
  if (level.offset > header->file.bytes || level.packed_bytes > header->file.bytes - level.offset)
    return decoding_damaged(header->job, "it ends before its last texel");
  uint64_t ratio = start->scheme == SCHEME_ZSTD ? MOST_ZSTD_RATIO : MOST_ZLIB_RATIO;
  if (header->codec ? level.bytes != bytes || bytes / ratio > level.packed_bytes
                    : level.packed_bytes != bytes)
    return decoding_damaged(header->job, "the length of a mip does not suit its size");
  header->mips[mip] = (stored_mip){level.offset, stride, level.packed_bytes};
  return WEFT_OK;
}

/* Its letters say which way x, y and z grow. */
static weft_status take_orientation(container_header *header, const char *letters) {
  static const char upright[] = "rdi", reversed[] = "luo";
  for (size_t axis = 0; axis < 3 && letters[axis]; axis++) {
    if (letters[axis] != upright[axis] && letters[axis] != reversed[axis])
      return decoding_damaged(header->job, "its KTXorientation names no directions");
    header->is_reversed[axis] = letters[axis] == reversed[axis];
  }
  header->is_reversed[2] &= header->shape.slices > 1;
  return WEFT_OK;
}

static weft_status take_swizzle(container_header *header, const char *letters) {
  if (strlen(letters) != 4 || strspn(letters, "rgba01") != 4)
    return decoding_damaged(header->job, "its KTXswizzle names no channels");
  memcpy(header->swizzle, letters, sizeof header->swizzle);
  return WEFT_OK;
}

/* A pair is followed by a zero here, so its key and its value both end. */
static weft_status take_pair(container_header *header, const char *key, size_t bytes) {
  size_t key_bytes = MIN(strlen(key) + 1, bytes);
  const char *value = key + key_bytes;
  if (!strcmp(key, "KTXorientation"))
    return take_orientation(header, value);
  if (!strcmp(key, "KTXswizzle"))
    return take_swizzle(header, value);
  bool is_text = strlen(value) + 1 >= bytes - key_bytes;
  if (is_text && ktx2_is_users_key(key))
    metadata_set_text(header->job->metadata, key, value);
  return WEFT_OK;
}

/* `pairs` has room for one byte more. */
static weft_status take_each_pair(container_header *header, char *pairs, size_t bytes) {
  uint32_t length;
  for (size_t at = 0; at + sizeof length <= bytes; at += round_up(length, sizeof length)) {
    memcpy(&length, pairs + at, sizeof length);
    at += sizeof length;
    if (length > bytes - at)
      return decoding_damaged(header->job, "one of its keys has no end");
    char next = pairs[at + length];
    pairs[at + length] = '\0';
    TRY(take_pair(header, pairs + at, length));
    pairs[at + length] = next;
  }
  return WEFT_OK;
}

static weft_status take_pairs(container_header *header, const ktx2_start *start) {
  if (start->pairs_bytes > MOST_PAIRS_BYTES)
    return fail(header->job->error, WEFT_LIMIT, NOWHERE, "\"%s\" has more than %d MiB of keys and values",
                header->job->path, MOST_PAIRS_BYTES >> 20);
  char *pairs = calloc(start->pairs_bytes + 1, 1);
  if (!pairs)
    return fail_memory(header->job->error);
  weft_status status = header_read(header, start->pairs_offset, start->pairs_bytes, pairs);
  if (status == WEFT_OK)
    status = take_each_pair(header, pairs, start->pairs_bytes);
  free(pairs);
  return status;
}

weft_status ktx2_read_header(container_header *header) {
  ktx2_start start;
  TRY(header_read(header, 0, sizeof start.identifier, &start));
  if (start.identifier[5] == '1')
    return fail(header->job->error, WEFT_UNSUPPORTED, NOWHERE,
                "\"%s\" is a KTX 1 file, which Weft does not read; convert it to KTX2 with `ktx2ktx2`",
                header->job->path);
  TRY(header_read(header, 0, sizeof start, &start));
  ktx2_descriptor descriptor = {0};
  if (start.descriptor_bytes >= sizeof descriptor)
    TRY(header_read(header, start.descriptor_offset, sizeof descriptor, &descriptor));
  TRY(take_format(header, &start, descriptor.model));
  TRY(take_shape(header, &start));
  for (uint32_t mip = 0; mip < header->shape.mips; mip++)
    TRY(take_level(header, &start, mip));
  TRY(take_pairs(header, &start));
  ktx2_take_colour(header, &descriptor);
  return WEFT_OK;
}
