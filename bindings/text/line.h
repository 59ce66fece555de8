/* From a line's characters to its glyphs and their places. */
#ifndef WEFT_TEXT_LINE_H
#define WEFT_TEXT_LINE_H

#include "fonts.h"

/* Its place is from the start of the baseline, with y upward. */
typedef struct glyph {
  font *font;
  uint32_t index;
  int64_t x;
  int64_t y;
} glyph;

typedef struct line_style {
  int size;
  bool tabular; /* every digit is as wide as every other */
} line_style;

/* All zeros is an empty one. */
typedef struct line {
  glyph *glyphs;
  size_t glyph_count;
  int64_t width;
  int64_t ascent;
  int64_t descent;
  uint32_t missing; /* with TEXT_NO_GLYPH, the character that no font has */
} line;

/* The characters have no line break. Destroy the line even if this fails. */
text_status line_shape(line *line, font_list *fonts, const line_style *style, const uint32_t *characters,
                       int count);
void line_destroy(line *line);

#endif
