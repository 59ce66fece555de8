#include "media/texture_tiler.h"

#include "base/format.h"
#include "base/number.h"

#include <string.h>

static const weft_format_info *format_of(const tiler *tiler) {
  return weft_format_describe(tiler->texture.info.format);
}

static uint32_t rows_of_page(const tiler *tiler) {
  return tiler->texture.info.tile_height / format_of(tiler)->block_height;
}

size_t tiler_row_bytes(const tiler *tiler, uint32_t mip) {
  return format_row_bytes(format_of(tiler), tiler->texture.mips[mip].width);
}

uint32_t tiler_row_count(const tiler *tiler, uint32_t mip) {
  return (uint32_t)blocks_across(tiler->texture.mips[mip].height, format_of(tiler)->block_height);
}

uint8_t *tiler_row(const tiler *tiler, uint32_t mip, uint32_t y) {
  return tiler->bands[mip] + y % rows_of_page(tiler) * tiler_row_bytes(tiler, mip);
}

static weft_status write_band(const tiler *tiler, uint32_t mip, uint32_t rows, weft_error *error) {
  const weft_texture_info *info = &tiler->texture.info;
  size_t stride = format_row_bytes(format_of(tiler), info->tile_width);
  size_t whole = tiler_row_bytes(tiler, mip);
  for (size_t at = 0; at < whole; at += stride) {
    memset(tiler->page, 0, info->tile_bytes);
    for (uint32_t y = 0; y < rows; y++)
      memcpy(tiler->page + y * stride, tiler->bands[mip] + y * whole + at, MIN(stride, whole - at));
    TRY(weft_pack_writer_add(tiler->pack, tiler->texture.mips[mip].entry, tiler->page, info->tile_bytes, true,
                             error));
  }
  return WEFT_OK;
}

weft_status tiler_end_row(tiler *tiler, uint32_t mip, weft_error *error) {
  uint32_t rows = tiler->rows_done[mip]++ % rows_of_page(tiler) + 1;
  bool is_full = rows == rows_of_page(tiler) || tiler->rows_done[mip] == tiler_row_count(tiler, mip);
  return is_full ? write_band(tiler, mip, rows, error) : WEFT_OK;
}

static weft_status allocate(tiler *tiler, weft_error *error) {
  tiler->page = ARENA_NEW(&tiler->arena, uint8_t, tiler->texture.info.tile_bytes);
  for (uint32_t mip = 0; mip < tiler->texture.info.mips; mip++)
    tiler->bands[mip] = arena_alloc(&tiler->arena, rows_of_page(tiler), tiler_row_bytes(tiler, mip));
  return tiler->arena.failed ? fail_memory(error) : WEFT_OK;
}

weft_status tiler_open(tiler *tiler, const char *path, const weft_texture_desc *desc, uint32_t own_mips,
                       weft_error *error) {
  weft_texture_desc whole = *desc;
  whole.tile_bytes = desc->tile_bytes ? desc->tile_bytes : 64 << 10;
  if (!texture_lay_out(&tiler->texture, &whole, own_mips))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a streamed texture is %s, up to %d pixels a side, in tiles of 16, 64 or 256 KiB",
                own_mips ? "of any format but integers and depth" : "srgba8, rgba8 or rgba16f",
                TEXTURE_MAX_SIZE);
  TRY(allocate(tiler, error));
  texture_header header;
  size_t bytes = texture_make_header(&tiler->texture, &header);
  TRY(weft_pack_writer_create(path, &(weft_pack_desc){whole.codec, whole.tile_bytes}, &tiler->pack, error));
  return weft_pack_writer_add(tiler->pack, "texture", &header, bytes, false, error);
}

void tiler_close(tiler *tiler) {
  weft_pack_writer_destroy(tiler->pack);
  arena_free(&tiler->arena);
}
