/* The start of a KTX2 file and its index of levels, as they are stored. */
#ifndef WEFT_MEDIA_CONTAINERS_KTX2_LAYOUT_H
#define WEFT_MEDIA_CONTAINERS_KTX2_LAYOUT_H

#include <stdint.h>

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

#endif
