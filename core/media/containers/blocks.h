/* Decoding the blocks of BC1 to BC7 on the host, as the Khronos Data Format Specification defines them. Any
 * bytes are a valid block. */
#ifndef WEFT_MEDIA_CONTAINERS_BLOCKS_H
#define WEFT_MEDIA_CONTAINERS_BLOCKS_H

#include "weft/format.h"

enum { BLOCK_SIDE = 4, BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE };

/* Row by row. They are the stored values: the curve of an sRGB format is still on them. */
typedef struct block_texels {
  float rgba[BLOCK_TEXELS][4];
} block_texels;

/* Missing channels are 0, and a missing alpha 1. */
void block_decode(weft_format format, const uint8_t *block, block_texels *texels);

/* For block_decode, which has made the texels opaque black. */
void bc6h_decode(const uint8_t *block, bool is_signed, block_texels *texels);
void bc7_decode(const uint8_t *block, block_texels *texels);

typedef void plane_converter(const weft_plane *from, const weft_plane *to);

/* Decodes a compressed plane a little at a time, and has `convert` turn each piece into its part of `to`. */
void blocks_convert(const weft_plane *from, const weft_plane *to, plane_converter *convert);

/* Takes the fields of a block in turn, from its lowest bit. */
typedef struct bit_reader {
  const uint8_t *bytes;
  uint32_t at;
} bit_reader;

/* Up to 16 bits. */
static inline uint32_t bits_take(bit_reader *reader, uint32_t count) {
  uint32_t first = reader->at / 8, skipped = reader->at % 8, word = 0;
  for (uint32_t i = 0; count && 8 * i < skipped + count; i++)
    word |= (uint32_t)reader->bytes[first + i] << 8 * i;
  reader->at += count;
  return word >> skipped & ((1u << count) - 1);
}

#endif
