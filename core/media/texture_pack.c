/* Making a streamed texture of DDS or KTX2 files, whose blocks and mips go into its pages as they are. */
#include "base/format.h"
#include "base/number.h"
#include "media/texture_tiler.h"
#include "weft/container.h"

#include <string.h>

typedef struct packer {
  tiler tiler;
  weft_container piece; /* the shape of each file, with the mips that are taken */
  uint32_t columns, rows;
  weft_container *band; /* one row of the files */
} packer;

/* Whether a mip's side is exactly its share of the whole, and ends where a block does. */
static bool joins(uint32_t side, uint32_t count, uint32_t block, uint32_t mip) {
  return count == 1 || side % (block << mip) == 0;
}

static uint32_t count_joining_mips(const packer *packer) {
  const weft_container *piece = &packer->piece;
  const weft_format_info *format = weft_format_describe(piece->format);
  uint32_t mips = 0;
  while (mips < piece->mips && joins(piece->width, packer->columns, format->block_width, mips) &&
         joins(piece->height, packer->rows, format->block_height, mips))
    mips++;
  return mips;
}

/* A stand-in has every other block of every other row of the mip before. That needs no codec, and so suits
 * any format. */
static void thin_out(const tiler *tiler, uint32_t mip, uint32_t y) {
  size_t block = weft_format_describe(tiler->texture.info.format)->bytes;
  const uint8_t *from = tiler_row(tiler, mip, y);
  uint8_t *to = tiler_row(tiler, mip + 1, y / 2);
  for (size_t at = 0; at < tiler_row_bytes(tiler, mip + 1); at += block)
    memcpy(to + at, from + 2 * at, block);
}

static bool feeds_a_stand_in(const tiler *tiler, uint32_t mip, uint32_t y) {
  return mip + 1 >= tiler->texture.own_mips && mip + 1 < tiler->texture.info.mips && y % 2 == 0 &&
         y / 2 < tiler_row_count(tiler, mip + 1);
}

static weft_status end_row(tiler *tiler, uint32_t mip, weft_error *error) {
  for (;; mip++) {
    uint32_t y = tiler->rows_done[mip];
    TRY(tiler_end_row(tiler, mip, error));
    if (!feeds_a_stand_in(tiler, mip, y))
      return WEFT_OK;
    thin_out(tiler, mip, y);
  }
}

static weft_status add_mip(packer *packer, uint32_t mip, weft_error *error) {
  tiler *tiler = &packer->tiler;
  weft_plane shape = weft_container_mip(&packer->piece, mip);
  const weft_format_info *format = weft_format_describe(shape.format);
  size_t row_bytes = format_row_bytes(format, shape.width);
  for (uint32_t y = 0; y < blocks_across(shape.height, format->block_height); y++) {
    uint8_t *row = tiler_row(tiler, mip, tiler->rows_done[mip]);
    for (uint32_t column = 0; column < packer->columns; column++) {
      const uint8_t *own = weft_container_mip(&packer->band[column], mip).data;
      memcpy(row + column * row_bytes, own + y * row_bytes, row_bytes);
    }
    TRY(end_row(tiler, mip, error));
  }
  return WEFT_OK;
}

static weft_status add_band(packer *packer, const char *const *files, weft_error *error) {
  for (uint32_t column = 0; column < packer->columns; column++)
    TRY(weft_container_read(files[column], &packer->band[column], error));
  for (uint32_t mip = 0; mip < packer->piece.mips; mip++)
    TRY(add_mip(packer, mip, error));
  return WEFT_OK;
}

static weft_status lay_out(packer *packer, const weft_texture_desc *desc, const char *const *files,
                           uint32_t count, weft_error *error) {
  weft_container *piece = &packer->piece;
  TRY(count ? weft_container_probe(files[0], piece, error)
            : fail(error, WEFT_BAD_VALUE, NOWHERE, "a streamed texture needs a file to be made of"));
  const char *format = weft_format_describe(piece->format)->name;
  packer->columns = desc->width / piece->width;
  packer->rows = desc->height / piece->height;
  if (desc->width % piece->width || desc->height % piece->height ||
      (uint64_t)packer->columns * packer->rows != count ||
      format_without_curve(desc->format) != format_without_curve(piece->format))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "%u files like \"%s\", which is %ux%u %s, do not make up the texture", count, files[0],
                piece->width, piece->height, format);
  piece->mips = count_joining_mips(packer);
  if (!piece->mips)
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "\"%s\" is %ux%u, and %s files join only at whole blocks; make their sides multiples of 4",
                files[0], piece->width, piece->height, format);
  return WEFT_OK;
}

static weft_status allocate_band(packer *packer, weft_error *error) {
  arena *arena = &packer->tiler.arena;
  packer->band = ARENA_NEW(arena, weft_container, packer->columns);
  for (uint32_t column = 0; !arena->failed && column < packer->columns; column++) {
    packer->band[column] = packer->piece;
    packer->band[column].data = arena_alloc(arena, weft_container_bytes(&packer->piece), 1);
  }
  return arena->failed ? fail_memory(error) : WEFT_OK;
}

static weft_status pack(packer *packer, const char *path, const weft_texture_desc *desc,
                        const char *const *files, weft_error *error) {
  TRY(tiler_open(&packer->tiler, path, desc, packer->piece.mips, error));
  TRY(allocate_band(packer, error));
  for (size_t row = 0; row < packer->rows; row++)
    TRY(add_band(packer, files + row * packer->columns, error));
  return weft_pack_writer_finish(packer->tiler.pack, error);
}

weft_status weft_texture_pack(const char *path, const weft_texture_desc *desc, const char *const *files,
                              uint32_t count, weft_error *error) {
  packer packer = {0};
  TRY(lay_out(&packer, desc, files, count, error));
  weft_status status = pack(&packer, path, desc, files, error);
  tiler_close(&packer.tiler);
  return status;
}
