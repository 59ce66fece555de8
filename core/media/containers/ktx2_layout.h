/* The start of a KTX2 file and its index of levels, as they are stored. */
#ifndef WEFT_MEDIA_CONTAINERS_KTX2_LAYOUT_H
#define WEFT_MEDIA_CONTAINERS_KTX2_LAYOUT_H

#include "media/tags.h"

#include <stdint.h>
#include <strings.h>

typedef struct ktx2_start {
  char identifier[12];
  uint32_t format, type_bytes, width, height, depth, layers, faces, levels, scheme;
  uint32_t descriptor_offset, descriptor_bytes, pairs_offset, pairs_bytes;
  uint64_t global_offset, global_bytes;
} ktx2_start;

typedef struct ktx2_level {
  uint64_t offset, packed_bytes, bytes;
} ktx2_level;

enum { SCHEME_NONE, SCHEME_BASIS_LZ, SCHEME_ZSTD, SCHEME_ZLIB };

/* In the descriptor. */
enum { TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2, TRANSFER_BT1886 = 7, TRANSFER_HLG = 9, TRANSFER_PQ = 10 };
enum { PRIMARIES_BT709 = 1, PRIMARIES_BT2020 = 4, PRIMARIES_AP1 = 7, PRIMARIES_DISPLAY_P3 = 10 };
enum { FLAG_PREMULTIPLIED = 1 };

/* The specification's own keys describe only their own file, and the descriptor has the encoding. */
static inline bool ktx2_is_users_key(const char *key) {
  return *key && strncasecmp(key, "ktx", 3) != 0 && !is_tag(key);
}

#endif
