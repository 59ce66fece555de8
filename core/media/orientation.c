#include "media/orientation.h"

#include "base/number.h"
#include "media/codec.h"

#include <string.h>

/* Where the upright picture's top left pixel lies among the stored ones. */
static const struct {
  bool is_right, is_bottom;
} CORNERS[9] = {[2] = {true, false}, [3] = {true, true}, [4] = {false, true},
                [6] = {false, true}, [7] = {true, true}, [8] = {true, false}};

/* Every pixel is a whole number of words, which the compiler copies with no call. */
static void gather(uint8_t *to, const uint8_t *from, ptrdiff_t step, uint32_t count, size_t pixel_bytes) {
  for (uint32_t x = 0; x < count; x++)
    for (size_t at = 0; at < pixel_bytes; at += sizeof(uint32_t))
      memcpy(to + x * pixel_bytes + at, from + x * step + at, sizeof(uint32_t));
}

void orientation_undo(int orientation, const weft_plane *stored, const weft_plane *upright) {
  /* A strip's rows share the lines of cache that a walk down a stored column loads. */
  enum { STRIP = 256 };
  bool is_right = CORNERS[orientation].is_right, is_bottom = CORNERS[orientation].is_bottom;
  ptrdiff_t pixel = weft_format_describe(stored->format)->bytes, row = pixel * stored->width;
  const uint8_t *corner =
      plane_row(stored, is_bottom ? stored->height - 1 : 0) + (is_right ? row - pixel : 0);
  ptrdiff_t along_row = is_right ? -pixel : pixel, along_column = is_bottom ? -row : row;
  bool is_on_side = orientation_is_on_side(orientation);
  ptrdiff_t across = is_on_side ? along_column : along_row, down = is_on_side ? along_row : along_column;
  for (uint32_t x = 0; x < upright->width; x += STRIP)
    for (uint32_t y = 0; y < upright->height; y++)
      gather(plane_row(upright, y) + x * pixel, corner + y * down + x * across, across,
             MIN(STRIP, upright->width - x), (size_t)pixel);
}
