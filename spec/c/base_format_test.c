/* Sizes in whole blocks, and the table of formats against what Vulkan's names say. */
#include "base/format.h"
#include "check.h"

#include <stdlib.h>
#include <string.h>

/* BC1 has 8 bytes for 4 by 4 pixels, and one of the ASTC formats 16 for 8 by 5. */
static const weft_format_info BC1 = {.bytes = 8, .block_width = 4, .block_height = 4};
static const weft_format_info ASTC_8X5 = {.bytes = 16, .block_width = 8, .block_height = 5};

static void cut_blocks_count_whole(void) {
  CHECK(format_bytes(&BC1, 256, 256) == 32768);
  CHECK(format_bytes(&BC1, 1, 1) == 8);
  CHECK(format_bytes(&BC1, 5, 4) == 16);
  CHECK(format_bytes(&BC1, 0, 4) == 0);
  CHECK(format_row_bytes(&ASTC_8X5, 17) == 48);
  CHECK(format_bytes(&ASTC_8X5, 17, 6) == 96);
}

/* Walking the blocks row by row must meet each offset in turn, and end at the size. */
static void offsets_follow_the_blocks(const weft_format_info *format, uint32_t width, uint32_t height) {
  uint64_t walked = 0;
  for (uint32_t y = 0; y < height; y += format->block_height)
    for (uint32_t x = 0; x < width; x += format->block_width) {
      CHECK(format_offset(format, width, x, y) == walked);
      CHECK(format_offset(format, width, x + format->block_width - 1, y + format->block_height - 1) ==
            walked);
      walked += format->bytes;
    }
  CHECK(format_bytes(format, width, height) == walked);
}

/* A name such as D32_SFLOAT_S8_UINT starts with its channels and their bits. */
static void agrees_with_name(weft_format format, const char *vulkan) {
  const weft_format_info *info = weft_format_describe(format);
  bool compressed = strstr(vulkan, "_BLOCK");
  CHECK(compressed == (info->block_width * info->block_height > 1));
  CHECK(info->has_stencil == (strstr(vulkan, "_S8_") != NULL));
  if (compressed)
    return;
  uint64_t bits = 0;
  uint32_t channels = 0;
  for (const char *at = vulkan; *at != '_'; channels++) {
    char *end;
    bits += strtoul(at + 1, &end, 10);
    at = end;
  }
  CHECK(info->channels == channels);
  CHECK(weft_format_bytes(format, 3, 5) * 8 == bits * 15);
}

int main(void) {
  cut_blocks_count_whole();
  offsets_follow_the_blocks(&BC1, 10, 7);
  offsets_follow_the_blocks(&ASTC_8X5, 17, 11);
  offsets_follow_the_blocks(weft_format_describe(WEFT_FORMAT_RGBA16F), 3, 2);
#define AGREES(id, name, channels, bytes, numeric, qualifier, vulkan)                                        \
  agrees_with_name(WEFT_FORMAT_##id, #vulkan);
  WEFT_FORMATS(AGREES)
  CHECK(weft_format_bytes(WEFT_FORMAT_RGBA32F, 32768, 32768) == UINT64_C(1) << 34);
  CHECK(weft_format_bytes((weft_format)1000, 4, 4) == 0);
  return check_summary();
}
