/* Streamed textures: packs that hold a picture's mips as tiles. weft_graph_tiles streams one. */
#ifndef WEFT_TEXTURE_H
#define WEFT_TEXTURE_H

#include "format.h"
#include "pack.h"

typedef struct weft_texture_writer weft_texture_writer;

/* Each mip is half the one before, rounded up, down to 1x1, unless the texture has its own mips. Tiles are
 * numbered row by row, from mip 0 on. */
typedef struct weft_texture_info {
  uint32_t width, height;
  weft_format format; /* srgba8, rgba8 or rgba16f; with its own mips, any but integers and depth */
  uint32_t tile_bytes, tile_width, tile_height;
  uint32_t mips, tiles;
} weft_texture_info;

WEFT_API weft_status weft_texture_probe(const char *path, weft_texture_info *info, weft_error *error);

/* The same, and how many mips it has from a DDS or KTX2; 0 if Weft has made them. With any, all its mips are
 * rounded down, and those after its own, down to one tile, are only good enough to stand in for a while. */
WEFT_API weft_status weft_texture_probe_mips(const char *path, weft_texture_info *info, uint32_t *own_mips,
                                             weft_error *error);

typedef struct weft_texture_desc {
  uint32_t width, height; /* up to 131,072 */
  weft_format format;
  uint32_t tile_bytes; /* 16, 64 or 256 KiB; default 64 */
  const char *codec;
} weft_texture_desc;

/* The file appears when the last block has been added, and not at all if the writer is destroyed before. */
WEFT_API weft_status weft_texture_writer_create(const char *path, const weft_texture_desc *desc,
                                                weft_texture_writer **writer, weft_error *error);
/* Takes the picture in blocks, from left to right and then downwards; those of a row have one height. */
WEFT_API weft_status weft_texture_writer_add(weft_texture_writer *writer, const weft_plane *block,
                                             weft_error *error);
WEFT_API void weft_texture_writer_destroy(weft_texture_writer *writer);

/* Makes a texture of DDS or KTX2 files of one shape, which lie side by side in `desc`'s size, row by row. It
 * takes their first layer, with its blocks and its mips as they are, as far as those of neighbours meet at
 * whole blocks. `desc`'s format is theirs, or its sRGB or plain twin. The file appears whole or not at all.
 */
WEFT_API weft_status weft_texture_pack(const char *path, const weft_texture_desc *desc,
                                       const char *const *files, uint32_t count, weft_error *error);

#endif
