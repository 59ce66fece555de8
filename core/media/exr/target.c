#include "media/exr/target.h"

#include "base/number.h"

#include <endian.h>
#include <string.h>

/* A row is placed in runs of this many pixels, so that lines which the block lacks fit on the stack. */
enum { RUN = 1024 };

typedef union spare_line {
  uint16_t halves[RUN];
  uint32_t floats[RUN];
} spare_line;

void exr_note_line(const exr_target *target, const char *name, exr_line line, exr_lines *lines) {
  line.is_there = true;
  if (line.type == EXR_VALUE_UINT && target->keeps_integers)
    line.type = EXR_VALUE_FLOAT;
  for (int c = 0; c < 4; c++)
    if (target->channels[c] && strcmp(target->channels[c], name) == 0)
      lines->of[c] = line;
}

/* Where pixels from `start` on meet the plane's `size`, along one axis. */
typedef struct overlap {
  int64_t skipped, start, count;
} overlap;

static overlap overlap_of(int64_t start, uint32_t count, uint32_t size) {
  int64_t skipped = MAX(-start, 0);
  return (overlap){skipped, start + skipped, MIN(start + count, size) - start - skipped};
}

static overlap across(const exr_block *block, const exr_target *target) {
  return overlap_of(block->left - target->left, block->width, target->plane.width);
}

static overlap down(const exr_block *block, const exr_target *target) {
  return overlap_of(block->top - target->top, block->rows, target->plane.height);
}

bool exr_is_wanted(const exr_block *block, const exr_target *targets, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (across(block, &targets[i]).count > 0 && down(block, &targets[i]).count > 0)
      return true;
  return false;
}

static void fill_blank(spare_line *line, exr_value type, bool is_alpha) {
  if (!is_alpha)
    memset(line, 0, sizeof *line);
  else if (type == EXR_VALUE_HALF)
    for (int x = 0; x < RUN; x++)
      line->halves[x] = htole16(0x3c00);
  else
    for (int x = 0; x < RUN; x++)
      line->floats[x] = htole32(0x3f800000);
}

typedef struct placer {
  const exr_block *block;
  const exr_lines *lines;
  exr_value type; /* of the plane */
  spare_line spares[4];
} placer;

static void place_run(placer *placer, const uint8_t *row, size_t x, size_t count, uint8_t *pixels) {
  const void *runs[4];
  for (int c = 0; c < 4; c++) {
    const exr_line *line = &placer->lines->of[c];
    runs[c] = &placer->spares[c];
    if (!line->is_there)
      continue;
    const uint8_t *stored = row + line->offset * placer->block->width + x * exr_value_bytes(line->type);
    if (line->type == placer->type)
      runs[c] = stored;
    else
      exr_convert(stored, line->type, count, &placer->spares[c], placer->type);
  }
  exr_interleave(runs, count, exr_value_bytes(placer->type), pixels);
}

void exr_place(const exr_block *block, const exr_lines *lines, const exr_target *target) {
  placer placer; /* not zeroed, since its spares are large */
  placer.block = block;
  placer.lines = lines;
  placer.type = target->plane.format == WEFT_FORMAT_RGBA16F ? EXR_VALUE_HALF : EXR_VALUE_FLOAT;
  for (int c = 0; c < 4; c++)
    if (!lines->of[c].is_there)
      fill_blank(&placer.spares[c], placer.type, c == 3);
  overlap columns = across(block, target), rows = down(block, target);
  size_t pixel_bytes = 4 * exr_value_bytes(placer.type);
  for (int64_t y = 0; y < rows.count; y++) {
    const uint8_t *row = block->data + (rows.skipped + y) * block->width * block->pixel_bytes;
    uint8_t *pixels = plane_row(&target->plane, rows.start + y);
    for (int64_t x = 0; x < columns.count; x += RUN)
      place_run(&placer, row, columns.skipped + x, MIN(RUN, columns.count - x),
                pixels + (columns.start + x) * pixel_bytes);
  }
}
