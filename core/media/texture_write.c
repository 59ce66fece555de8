/* Making a streamed texture's mips from a picture, as its rows arrive. */
#include "base/number.h"
#include "media/channel.h"
#include "media/texture_tiler.h"

#include <stdlib.h>
#include <string.h>

enum { ENCODE_STEPS = 1 << 16 };

struct weft_texture_writer {
  tiler tiler;
  size_t texel;
  uint8_t *blocks; /* the row of them that is arriving */
  uint32_t x, block_height;
  uint32_t decode[256]; /* bytes as light, and back, since a gigapixel cannot afford pow() */
  uint8_t encode[ENCODE_STEPS];
  float halves[UINT16_MAX + 1]; /* the value of each */
};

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
  const uint8_t *above = tiler_row(&writer->tiler, mip, y & ~1u), *below = tiler_row(&writer->tiler, mip, y);
  uint8_t *to = tiler_row(&writer->tiler, mip + 1, y / 2);
  for (size_t x = 0, width = writer->tiler.texture.mips[mip].width; x < width; x += 2, to += writer->texel) {
    size_t left = x * writer->texel, right = MIN(x + 1, width - 1) * writer->texel;
    const uint8_t *texels[] = {above + left, above + right, below + left, below + right};
    if (writer->texel == 4)
      average_bytes(writer, texels, to);
    else
      average_halves(writer, texels, to);
  }
}

static weft_status add_row(weft_texture_writer *writer, const uint8_t *row, weft_error *error) {
  tiler *tiler = &writer->tiler;
  const weft_texture_info *info = &tiler->texture.info;
  memcpy(tiler_row(tiler, 0, tiler->rows_done[0]), row, info->width * writer->texel);
  for (uint32_t mip = 0; mip < info->mips; mip++) {
    uint32_t y = tiler->rows_done[mip];
    bool last = y + 1 == tiler->texture.mips[mip].height;
    TRY(tiler_end_row(tiler, mip, error));
    if (mip + 1 == info->mips || !(last || y % 2))
      break;
    halve(writer, mip, y);
  }
  return tiler->rows_done[0] == info->height ? weft_pack_writer_finish(tiler->pack, error) : WEFT_OK;
}

weft_status weft_texture_writer_add(weft_texture_writer *writer, const weft_plane *block, weft_error *error) {
  const weft_texture_info *info = &writer->tiler.texture.info;
  size_t stride = info->width * writer->texel, own = block->width * writer->texel;
  if (block->format != info->format || !block->width || !block->height ||
      block->width > info->width - writer->x || block->height > info->height - writer->tiler.rows_done[0] ||
      (writer->x && block->height != writer->block_height))
    return fail(error, WEFT_BAD_VALUE, NOWHERE,
                "a block of %ux%u does not fit the %ux%u %s texture at (%u, %u)", block->width, block->height,
                info->width, info->height, weft_format_describe(info->format)->name, writer->x,
                writer->tiler.rows_done[0]);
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

static weft_status start(weft_texture_writer *writer, const char *path, const weft_texture_desc *desc,
                         weft_error *error) {
  TRY(tiler_open(&writer->tiler, path, desc, 0, error));
  writer->texel = weft_format_describe(desc->format)->bytes;
  make_tables(writer, desc->format == WEFT_FORMAT_SRGBA8);
  return WEFT_OK;
}

weft_status weft_texture_writer_create(const char *path, const weft_texture_desc *desc,
                                       weft_texture_writer **writer, weft_error *error) {
  *writer = calloc(1, sizeof **writer);
  weft_status status = *writer ? start(*writer, path, desc, error) : fail_memory(error);
  if (status != WEFT_OK) {
    weft_texture_writer_destroy(*writer);
    *writer = NULL;
  }
  return status;
}

void weft_texture_writer_destroy(weft_texture_writer *writer) {
  if (!writer)
    return;
  tiler_close(&writer->tiler);
  free(writer->blocks);
  free(writer);
}
