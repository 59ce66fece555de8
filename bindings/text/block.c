#include "block.h"

#include <freetype/ftoutln.h>
#include <math.h>
#include <stdlib.h>

static int64_t pixel_below(int64_t length) {
  return (int64_t)floor((double)length / SUBPIXELS);
}

static int64_t pixel_above(int64_t length) {
  return -pixel_below(-length);
}

/* ---- Lines ---- */

static text_status shape_lines(block *block, font_list *fonts, const line_style *style,
                               const uint32_t *characters, int count) {
  size_t breaks = 0;
  for (int i = 0; i < count; i++)
    breaks += characters[i] == '\n';
  block->lines = calloc(breaks + 1, sizeof *block->lines);
  text_status status = block->lines ? TEXT_OK : TEXT_NO_MEMORY;
  for (int start = 0, end = 0; end <= count && status == TEXT_OK; end++) {
    if (end < count && characters[end] != '\n')
      continue;
    line *line = &block->lines[block->line_count++];
    status = line_shape(line, fonts, style, characters + start, end - start);
    block->missing = line->missing;
    start = end + 1;
  }
  return status;
}

/* From here on a glyph's place is from the block's top left corner. Lines start on whole pixels, which keeps
 * their baselines sharp. */
static void place_lines(block *block, const block_style *style) {
  for (int i = 0; i < block->line_count; i++)
    if (pixel_above(block->lines[i].width) > block->width)
      block->width = pixel_above(block->lines[i].width);
  int64_t top = 0;
  for (int i = 0; i < block->line_count; i++) {
    line *line = &block->lines[i];
    int64_t left = llround((double)(block->width - pixel_above(line->width)) * style->align);
    int64_t baseline = top + pixel_above(line->ascent);
    for (size_t each = 0; each < line->glyph_count; each++) {
      line->glyphs[each].x += left * SUBPIXELS;
      line->glyphs[each].y -= baseline * SUBPIXELS;
    }
    int64_t bottom = baseline + pixel_above(line->descent);
    block->height = bottom > block->height ? bottom : block->height;
    top += llround((double)(bottom - top) * style->spacing);
  }
}

/* ---- Ink ---- */

/* Takes a glyph's outline, which it may move, and the pixels that this touches. */
typedef text_status glyph_visitor(block *block, FT_GlyphSlot slot, const bounds *touched);

static text_status visit_glyph(block *block, const glyph *glyph, glyph_visitor *visit) {
  FT_GlyphSlot slot = glyph->font->face->glyph;
  if (FT_Load_Glyph(glyph->font->face, glyph->index, GLYPH_LOAD_FLAGS) ||
      slot->format != FT_GLYPH_FORMAT_OUTLINE)
    return TEXT_BAD_FONT;
  if (slot->outline.n_points == 0)
    return TEXT_OK;
  FT_BBox box;
  FT_Outline_Get_CBox(&slot->outline, &box);
  bounds touched = {.left = pixel_below(glyph->x + box.xMin),
                    .top = -pixel_above(glyph->y + box.yMax),
                    .right = pixel_above(glyph->x + box.xMax),
                    .bottom = -pixel_below(glyph->y + box.yMin)};
  if (touched.left == touched.right || touched.top == touched.bottom)
    return TEXT_OK;
  /* FreeType draws only near its origin, so that is put at the bottom left of those pixels. */
  FT_Outline_Translate(&slot->outline, glyph->x - touched.left * SUBPIXELS,
                       glyph->y + touched.bottom * SUBPIXELS);
  return visit(block, slot, &touched);
}

static text_status visit_glyphs(block *block, glyph_visitor *visit) {
  text_status status = TEXT_OK;
  for (int i = 0; i < block->line_count; i++)
    for (size_t each = 0; each < block->lines[i].glyph_count && status == TEXT_OK; each++)
      status = visit_glyph(block, &block->lines[i].glyphs[each], visit);
  return status;
}

static text_status widen_ink(block *block, FT_GlyphSlot slot, const bounds *touched) {
  (void)slot;
  bounds *ink = &block->ink;
  if (ink->left == ink->right)
    *ink = *touched;
  ink->left = touched->left < ink->left ? touched->left : ink->left;
  ink->top = touched->top < ink->top ? touched->top : ink->top;
  ink->right = touched->right > ink->right ? touched->right : ink->right;
  ink->bottom = touched->bottom > ink->bottom ? touched->bottom : ink->bottom;
  return TEXT_OK;
}

/* Coverage is summed, so that no seam shows where two joined letters share a pixel. */
static text_status add_coverage(block *block, FT_GlyphSlot slot, const bounds *touched) {
  if (FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL))
    return TEXT_BAD_FONT;
  const FT_Bitmap *bitmap = &slot->bitmap;
  const bounds *ink = &block->ink;
  int64_t left = touched->left + slot->bitmap_left;
  int64_t top = touched->bottom - slot->bitmap_top;
  if (left < ink->left || top < ink->top || left + bitmap->width > ink->right ||
      top + bitmap->rows > ink->bottom)
    return TEXT_BAD_FONT;
  for (unsigned y = 0; y < bitmap->rows; y++) {
    const uint8_t *from = bitmap->buffer + (ptrdiff_t)y * bitmap->pitch;
    uint8_t *to = block->coverage + (top + y - ink->top) * (ink->right - ink->left) + (left - ink->left);
    for (unsigned x = 0; x < bitmap->width; x++)
      to[x] = to[x] + from[x] > UINT8_MAX ? UINT8_MAX : to[x] + from[x];
  }
  return TEXT_OK;
}

static text_status paint(block *block, size_t most_pixels) {
  text_status status = visit_glyphs(block, widen_ink);
  if (status != TEXT_OK)
    return status;
  double pixels = (double)(block->ink.right - block->ink.left) * (double)(block->ink.bottom - block->ink.top);
  if (pixels > (double)most_pixels)
    return TEXT_TOO_LARGE;
  block->coverage = calloc((size_t)pixels + 1, 1);
  return block->coverage ? visit_glyphs(block, add_coverage) : TEXT_NO_MEMORY;
}

text_status block_set(block *block, font_list *fonts, const block_style *style, const uint32_t *characters,
                      int count) {
  text_status status = shape_lines(block, fonts, &style->line, characters, count);
  if (status != TEXT_OK)
    return status;
  place_lines(block, style);
  return paint(block, style->most_pixels);
}

void block_destroy(block *block) {
  for (int i = 0; i < block->line_count; i++)
    line_destroy(&block->lines[i]);
  free(block->lines);
  free(block->coverage);
  *block = (struct block){0};
}
