#include "media/texture.h"

#include "base/format.h"
#include "base/number.h"
#include "io/pack.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool can_be_filtered(weft_format format) {
  const weft_format_info *info = weft_format_describe(format);
  return info && info->numeric != WEFT_NUMERIC_UINT && info->numeric != WEFT_NUMERIC_SINT &&
         info->numeric != WEFT_NUMERIC_DEPTH;
}

static bool can_be_averaged(weft_format format) {
  return format == WEFT_FORMAT_RGBA16F || format == WEFT_FORMAT_RGBA8 || format == WEFT_FORMAT_SRGBA8;
}

static bool is_possible(const weft_texture_desc *desc, uint32_t own_mips) {
  uint32_t longest = MAX(desc->width, desc->height);
  bool has_tiles =
      desc->tile_bytes == 16 << 10 || desc->tile_bytes == 64 << 10 || desc->tile_bytes == 256 << 10;
  if (!has_tiles || !MIN(desc->width, desc->height) || longest > TEXTURE_MAX_SIZE)
    return false;
  if (!own_mips)
    return can_be_averaged(desc->format);
  return can_be_filtered(desc->format) && own_mips <= TEXTURE_MOST_MIPS &&
         own_mips <= full_mip_count(longest);
}

/* A tile's blocks make a square, or else two squares side by side. */
static void shape_tiles(weft_texture_info *info) {
  const weft_format_info *format = weft_format_describe(info->format);
  int bits = __builtin_ctz(info->tile_bytes / format->bytes);
  info->tile_width = format->block_width << (bits + 1) / 2;
  info->tile_height = format->block_height << bits / 2;
}

static uint32_t side_at(const texture *texture, uint32_t side, uint32_t level) {
  return texture->own_mips ? mip_size(side, level) : ((side - 1) >> level) + 1;
}

static const texture_mip *add_mip(texture *texture) {
  weft_texture_info *info = &texture->info;
  uint32_t level = info->mips++;
  texture_mip *mip = &texture->mips[level];
  *mip = (texture_mip){.width = side_at(texture, info->width, level),
                       .height = side_at(texture, info->height, level),
                       .first_page = info->tiles};
  mip->columns = (mip->width - 1) / info->tile_width + 1;
  mip->rows = (mip->height - 1) / info->tile_height + 1;
  snprintf(mip->entry, sizeof mip->entry, "mip%u", level % 100);
  info->tiles += mip->columns * mip->rows;
  return mip;
}

/* The last mip is always one page, which stays in the atlas to stand in for any other. */
static bool is_last(const texture *texture, const texture_mip *mip) {
  if (!texture->own_mips)
    return mip->width == 1 && mip->height == 1;
  return texture->info.mips >= texture->own_mips && mip->columns * mip->rows == 1;
}

bool texture_lay_out(texture *texture, const weft_texture_desc *desc, uint32_t own_mips) {
  if (!is_possible(desc, own_mips))
    return false;
  texture->own_mips = own_mips;
  texture->info = (weft_texture_info){
      .width = desc->width, .height = desc->height, .format = desc->format, .tile_bytes = desc->tile_bytes};
  shape_tiles(&texture->info);
  while (!is_last(texture, add_mip(texture)))
    ;
  return true;
}

static uint32_t version_of(uint32_t own_mips) {
  return own_mips ? 2 : 1;
}

static size_t header_bytes(uint32_t own_mips) {
  return own_mips ? sizeof(texture_header) : offsetof(texture_header, own_mips);
}

size_t texture_make_header(const texture *texture, texture_header *header) {
  const weft_texture_info *info = &texture->info;
  *header = (texture_header){.version = version_of(texture->own_mips),
                             .width = info->width,
                             .height = info->height,
                             .tile_bytes = info->tile_bytes,
                             .own_mips = texture->own_mips};
  snprintf(header->format, sizeof header->format, "%s", weft_format_describe(info->format)->name);
  return header_bytes(texture->own_mips);
}

/* The entry's length, or 0 if it cannot be read. */
static uint64_t read_entry(weft_pack *pack, texture_header *header) {
  weft_source *source;
  read_room room = {0};
  uint64_t bytes = weft_pack_source(pack, "texture", &source, NULL) ? 0 : weft_source_bytes(source);
  if (bytes && source_read(source, 0, MIN(bytes, sizeof *header), header, &room, NULL))
    bytes = 0;
  weft_source_destroy(source);
  free(room.data);
  return bytes;
}

static bool read_header(weft_pack *pack, texture *texture) {
  texture_header header = {0};
  uint64_t bytes = read_entry(pack, &header);
  weft_texture_desc desc = {header.width, header.height, .tile_bytes = header.tile_bytes};
  while (weft_format_describe(desc.format) &&
         strncmp(weft_format_describe(desc.format)->name, header.format, sizeof header.format) != 0)
    desc.format++;
  return bytes == header_bytes(header.own_mips) && header.version == version_of(header.own_mips) &&
         header.tile_bytes == pack->header.chunk_bytes && texture_lay_out(texture, &desc, header.own_mips);
}

weft_status texture_open(texture *texture, const char *path, weft_error *error) {
  weft_pack *pack;
  *texture = (struct texture){0};
  TRY(weft_pack_open(path, &pack, error));
  bool whole = read_header(pack, texture);
  for (texture_mip *mip = texture->mips; whole && mip < texture->mips + texture->info.mips; mip++)
    whole = !weft_pack_source(pack, mip->entry, &mip->source, NULL) &&
            weft_source_bytes(mip->source) == (uint64_t)mip->columns * mip->rows * texture->info.tile_bytes;
  weft_pack_destroy(pack);
  return whole ? WEFT_OK
               : fail(error, WEFT_BAD_FILE, NOWHERE,
                      "the pack \"%s\" holds no whole texture; make one with `weft pack texture`", path);
}

void texture_close(texture *texture) {
  for (uint32_t i = 0; i < texture->info.mips; i++)
    weft_source_destroy(texture->mips[i].source);
}

weft_status weft_texture_probe_mips(const char *path, weft_texture_info *info, uint32_t *own_mips,
                                    weft_error *error) {
  texture texture;
  weft_status status = texture_open(&texture, path, error);
  *info = texture.info;
  *own_mips = texture.own_mips;
  texture_close(&texture);
  return status;
}

weft_status weft_texture_probe(const char *path, weft_texture_info *info, weft_error *error) {
  uint32_t own_mips;
  return weft_texture_probe_mips(path, info, &own_mips, error);
}
