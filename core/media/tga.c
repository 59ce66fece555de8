/* TGA, by stb_image: true colour, grey and paletted, plain or run-length coded. */
#include "media/stb_reader.h"

bool is_tga_header(const uint8_t head[18]) {
  enum { PALETTED = 1, GREY = 3, RUN_LENGTH = 8 };
  int has_palette = head[1], kind = head[2] & ~RUN_LENGTH, bits = head[16];
  return has_palette <= 1 && kind >= PALETTED && kind <= GREY &&
         (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

weft_status decode_tga(decoding *job) {
  return decode_with_stb(job, WEFT_FORMAT_RGBA8);
}
