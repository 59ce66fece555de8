/* Cutting a picture into mips and pages as its rows arrive, with one row of pages of each mip in memory. */
#include "base/arena.h"
#include "base/number.h"
#include "media/channel.h"
#include "media/texture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENCODE_STEPS = 1 << 16 };

struct weft_texture_writer {
  arena arena;
  texture texture;
  weft_pack_writer *pack;
  size_t texel;
  uint8_t *bands[TEXTURE_MOST_MIPS], *page;
  uint32_t rows_done[TEXTURE_MOST_MIPS];
  uint8_t *blocks; /* the row of them that is arriving */
  uint32_t x, block_height;
  uint32_t decode[256]; /* bytes as light, and back, since a gigapixel cannot afford pow() */
  uint8_t encode[ENCODE_STEPS];
  float halves[UINT16_MAX + 1]; /* the value of each */
};

static uint8_t *row_of(const weft_texture_writer *writer, uint32_t mip, uint32_t y) {
  return writer->bands[mip] +
         (size_t)(y % writer->texture.info.tile_height) * writer->texture.mips[mip].width * writer->texel;
}

static void average_bytes(const weft_texture_writer *writer, const uint8_t *const texels[4], uint8_t *to) {
  for (int c = 0; c < 3; c++)
    to[c] = writer->encode[(writer->decode[texels[0][c]] + writer->decode[texels[1][c]] +
                            writer->decode[texels[2][c]] + writer->decode[texels[3][c]] + 2) /
                           4];
  to[3] = (uint8_t)((texels[0][3] + texels[1][3] + texels[2][3] + texels[3][3] + 2) / 4);
}

static void average_halves(const weft_texture_writer *writer, const uint8_t *const texels[4], uint8_t *to) {
  for (uint32_t c = 0; c < 4; c++) {
    channel kind = {WEFT_NUMERIC_FLOAT, 16 * c, 16};
    double sum = 0;
    for (int i = 0; i < 4; i++)
      sum += writer->halves[load_code(texels[i], kind)];
    store_code(to, kind, channel_encode(kind, sum / 4));
  }
}

/* Row y of a mip and the one above it make a row of the next. An odd edge counts twice. */
static void halve(const weft_texture_writer *writer, uint32_t mip, uint32_t y) {
  const uint8_t *above = row_of(writer, mip, y & ~1u), *below = row_of(writer, mip, y);
  uint8_t *to = row_of(writer, mip + 1, y / 2);
  for (size_t x = 0, width = writer->texture.mips[mip].width; x < width; x += 2, to += writer->texel) {
    size_t left = x * writer->texel, right = MIN(x + 1, width - 1) * writer->texel;
    const uint8_t *texels[] = {above + left, above + right, below + left, below + right};
    if (writer->texel == 4)
      average_bytes(writer, texels, to);
    else
      average_halves(writer, texels, to);
  }
}

static weft_status write_band(weft_texture_writer *writer, uint32_t level, uint32_t rows, weft_error *error) {
  const weft_texture_info *info = &writer->texture.info;
  const texture_mip *mip = &writer->texture.mips[level];
  size_t stride = info->tile_width * writer->texel, whole = mip->width * writer->texel;
  for (size_t at = 0; at < whole; at += stride) {
    memset(writer->page, 0, info->tile_bytes);
    for (uint32_t y = 0; y < rows; y++)
      memcpy(writer->page + y * stride, row_of(writer, level, y) + at, MIN(stride, whole - at));
    TRY(weft_pack_writer_add(writer->pack, mip->entry, writer->page, info->tile_bytes, true, error));
  }
  return WEFT_OK;
}

static weft_status add_row(weft_texture_writer *writer, const uint8_t *row, weft_error *error) {
  const weft_texture_info *info = &writer->texture.info;
  memcpy(row_of(writer, 0, writer->rows_done[0]), row, info->width * writer->texel);
  for (uint32_t mip = 0; mip < info->mips; mip++) {
    uint32_t y = writer->rows_done[mip]++;
    bool last = y + 1 == writer->texture.mips[mip].height;
    if (last || (y + 1) % info->tile_height == 0)
      TRY(write_band(writer, mip, y % info->tile_height + 1, error));
    if (mip + 1 == info->mips || !(last || y % 2))
      break;
    halve(writer, mip, y);
  }
  return writer->rows_done[0] == info->height ? weft_pack_writer_finish(writer->pack, error) : WEFT_OK;
}

weft_status weft_texture_writer_add(weft_texture_writer *writer, const weft_plane *block, weft_error *error) {
  const weft_texture_info *info = &writer->texture.info;
  size_t stride = info->width * writer->texel, own = block->width * writer->texel;
  if (block->format != info->format || !block->width || !block->height ||
      block->width > info->width - writer->x || block->height > info->height - writer->rows_done[0] ||
      (writer->x && block->height != writer->block_height))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a block of %ux%u does not fit the %ux%u %s texture at (%u, %u)", block->width, block->height,
                info->width, info->height, weft_format_describe(info->format)->name, writer->x,
                writer->rows_done[0]);
  if (own < stride && !writer->x) {
    free(writer->blocks);
    if (!(writer->blocks = malloc(stride * block->height)))
      return fail_memory(error);
  }
  for (size_t y = 0; own < stride && y < block->height; y++)
    memcpy(writer->blocks + y * stride + writer->x * writer->texel, (const uint8_t *)block->data + y * own,
           own);
  writer->block_height = block->height;
  writer->x = (writer->x + block->width) % info->width;
  for (size_t y = 0; !writer->x && y < block->height; y++)
    TRY(add_row(writer, (own < stride ? writer->blocks : (const uint8_t *)block->data) + y * stride, error));
  return WEFT_OK;
}

static void make_tables(weft_texture_writer *writer, bool srgb) {
  for (uint32_t code = 0; code <= UINT16_MAX; code++)
    writer->halves[code] = (float)float_decode(code, 16);
  for (int i = 0; i < 256; i++)
    writer->decode[i] = (uint32_t)lround((srgb ? srgb_to_linear(i / 255.0) : i / 255.0) * (ENCODE_STEPS - 1));
  for (int i = 0; i < ENCODE_STEPS; i++) {
    double light = i / (ENCODE_STEPS - 1.0);
    writer->encode[i] = (uint8_t)lround((srgb ? linear_to_srgb(light) : light) * 255);
  }
}

static weft_status start(weft_texture_writer *writer, const char *path, weft_texture_desc desc,
                         weft_error *error) {
  const weft_texture_info *info = &writer->texture.info;
  desc.tile_bytes = desc.tile_bytes ? desc.tile_bytes : 64 << 10;
  if (!texture_lay_out(&writer->texture, &desc))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a streamed texture is srgba8, rgba8 or rgba16f, up to %d pixels a side, in tiles of 16, 64 "
                "or 256 KiB",
                TEXTURE_MAX_SIZE);
  writer->texel = weft_format_describe(desc.format)->bytes;
  writer->page = ARENA_NEW(&writer->arena, uint8_t, desc.tile_bytes);
  for (uint32_t i = 0; i < info->mips; i++)
    writer->bands[i] =
        arena_alloc(&writer->arena, (size_t)writer->texture.mips[i].width * info->tile_height, writer->texel);
  if (writer->arena.failed)
    return fail_memory(error);
  make_tables(writer, desc.format == WEFT_FORMAT_SRGBA8);
  texture_header header = {TEXTURE_VERSION, desc.width, desc.height, desc.tile_bytes, ""};
  snprintf(header.format, sizeof header.format, "%s", weft_format_describe(desc.format)->name);
  TRY(weft_pack_writer_create(path, &(weft_pack_desc){desc.codec, desc.tile_bytes}, &writer->pack, error));
  return weft_pack_writer_add(writer->pack, "texture", &header, sizeof header, false, error);
}

weft_status weft_texture_writer_create(const char *path, const weft_texture_desc *desc,
                                       weft_texture_writer **writer, weft_error *error) {
  *writer = calloc(1, sizeof **writer);
  weft_status status = *writer ? start(*writer, path, *desc, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_texture_writer_destroy(*writer);
    *writer = NULL;
  }
  return status;
}

void weft_texture_writer_destroy(weft_texture_writer *writer) {
  if (!writer)
    return;
  weft_pack_writer_destroy(writer->pack);
  free(writer->blocks);
  arena_free(&writer->arena);
  free(writer);
}
