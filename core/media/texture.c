#include "media/texture.h"

#include "base/number.h"
#include "io/pack.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool texture_lay_out(texture *texture, const weft_texture_desc *desc) {
  uint32_t bytes = desc->tile_bytes, side = bytes == 16 << 10    ? 64
                                            : bytes == 64 << 10  ? 128
                                            : bytes == 256 << 10 ? 256
                                                                 : 0;
  bool half = desc->format == WEFT_FORMAT_RGBA16F;
  if (!side || !MIN(desc->width, desc->height) || MAX(desc->width, desc->height) > TEXTURE_MAX_SIZE ||
      !(half || desc->format == WEFT_FORMAT_RGBA8 || desc->format == WEFT_FORMAT_SRGBA8))
    return false;
  weft_texture_info *info = &texture->info;
  *info = (weft_texture_info){desc->width, desc->height, desc->format, bytes, side, side >> half, 0, 0};
  for (uint32_t width = desc->width, height = desc->height;;
       width = (width + 1) / 2, height = (height + 1) / 2) {
    texture_mip *mip = &texture->mips[info->mips];
    *mip = (texture_mip){width, height, (width - 1) / side + 1, (height - 1) / info->tile_height + 1,
                         .first_page = info->tiles};
    snprintf(mip->entry, sizeof mip->entry, "mip%u", info->mips++ % 100);
    info->tiles += mip->columns * mip->rows;
    if (width == 1 && height == 1)
      return true;
  }
}

static bool read_header(weft_pack *pack, texture *texture) {
  texture_header header = {0};
  weft_source *source;
  read_room room = {0};
  bool read = !weft_pack_source(pack, "texture", &source, NULL) &&
              weft_source_bytes(source) == sizeof header &&
              !source_read(source, 0, sizeof header, &header, &room, NULL);
  weft_source_destroy(source);
  free(room.data);
  weft_texture_desc desc = {header.width, header.height, .tile_bytes = header.tile_bytes};
  while (weft_format_describe(desc.format) &&
         strncmp(weft_format_describe(desc.format)->name, header.format, sizeof header.format) != 0)
    desc.format++;
  return read && header.version == TEXTURE_VERSION && header.tile_bytes == pack->header.chunk_bytes &&
         texture_lay_out(texture, &desc);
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

weft_status weft_texture_probe(const char *path, weft_texture_info *info, weft_error *error) {
  texture texture;
  weft_status status = texture_open(&texture, path, error);
  *info = texture.info;
  texture_close(&texture);
  return status;
}
