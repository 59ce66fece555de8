/* A streamed texture's pack: the entry "texture", and "mip0" onwards with one page to a chunk. */
#ifndef WEFT_MEDIA_TEXTURE_H
#define WEFT_MEDIA_TEXTURE_H

#include "base/error.h"
#include "weft/texture.h"

enum { TEXTURE_MAX_SIZE = 1 << 17, TEXTURE_MOST_MIPS = 18 };

/* Version 1, whose mips Weft has averaged, ends before `own_mips`. Version 2 has the mips of its source. */
typedef struct texture_header {
  uint32_t version, width, height, tile_bytes;
  char format[16];
  uint32_t own_mips;
} texture_header;

typedef struct texture_mip {
  uint32_t width, height, columns, rows, first_page;
  char entry[8];
  weft_source *source;
} texture_mip;

typedef struct texture {
  weft_texture_info info;
  uint32_t own_mips; /* as weft_texture_probe_mips gives them */
  texture_mip mips[TEXTURE_MOST_MIPS];
} texture;

/* False if no texture can be like that. */
bool texture_lay_out(texture *texture, const weft_texture_desc *desc, uint32_t own_mips);

/* Fills in the entry "texture", and returns its length. */
size_t texture_make_header(const texture *texture, texture_header *header);

/* Close it even on failure. */
weft_status texture_open(texture *texture, const char *path, weft_error *error);
void texture_close(texture *texture);

#endif
