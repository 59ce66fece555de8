/* Cutting a streamed texture's mips into pages as their rows arrive, with one row of pages of each in memory.
 * A row is one of blocks, which are single texels unless the format is compressed. */
#ifndef WEFT_MEDIA_TEXTURE_TILER_H
#define WEFT_MEDIA_TEXTURE_TILER_H

#include "base/arena.h"
#include "media/texture.h"

typedef struct tiler {
  arena arena;
  texture texture;
  weft_pack_writer *pack; /* which its owner finishes */
  uint8_t *bands[TEXTURE_MOST_MIPS], *page;
  uint32_t rows_done[TEXTURE_MOST_MIPS];
} tiler;

/* Takes a zeroed tiler. Close it even on failure. */
weft_status tiler_open(tiler *tiler, const char *path, const weft_texture_desc *desc, uint32_t own_mips,
                       weft_error *error);
void tiler_close(tiler *tiler);

size_t tiler_row_bytes(const tiler *tiler, uint32_t mip);
uint32_t tiler_row_count(const tiler *tiler, uint32_t mip);

/* Where a row goes. It stays there until the same row of the next pages takes its place. */
uint8_t *tiler_row(const tiler *tiler, uint32_t mip, uint32_t y);

/* Counts a mip's next row as filled, and writes the pages that it completes. */
weft_status tiler_end_row(tiler *tiler, uint32_t mip, weft_error *error);

#endif
