/* A whole text: its lines one under another, and how much of each pixel they cover. */
#ifndef WEFT_TEXT_BLOCK_H
#define WEFT_TEXT_BLOCK_H

#include "line.h"

typedef struct block_style {
  line_style line;
  double align;       /* the share of a short line's spare room that goes before it */
  double spacing;     /* times the distance that the fonts ask for between lines */
  size_t most_pixels; /* of the ink */
} block_style;

/* In pixels from the top left corner of the block. The far sides are not in it. */
typedef struct bounds {
  int64_t left;
  int64_t top;
  int64_t right;
  int64_t bottom;
} bounds;

/* All zeros is an empty one. */
typedef struct block {
  line *lines;
  int line_count;
  int64_t width; /* in pixels, by the fonts' measures, which do not depend on the letters' shapes */
  int64_t height;
  bounds ink;        /* of those shapes, which may reach outside */
  uint8_t *coverage; /* of the ink, row by row */
  uint32_t missing;  /* with TEXT_NO_GLYPH, the character that no font has */
} block;

/* Lines end at '\n'. Destroy the block even if this fails. */
text_status block_set(block *block, font_list *fonts, const block_style *style, const uint32_t *characters,
                      int count);
void block_destroy(block *block);

#endif
