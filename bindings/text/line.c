/* A line is cut into runs of one font, script and direction. Each is shaped with the whole line as its
 * context, in the order in which they are seen. */
#include "line.h"

#include <fribidi.h>
#include <stdlib.h>

/* What the characters of a run have in common. */
typedef struct traits {
  font *font;
  hb_script_t script;
} traits;

typedef struct shaping {
  line *line;
  font_list *fonts;
  const line_style *style;
  const uint32_t *characters;
  int count;
  traits *traits;         /* this and the next have one for each character */
  FriBidiLevel *levels;   /* odd from right to left */
  FriBidiStrIndex *order; /* the characters from left to right */
  hb_feature_t *features; /* with room for one more than there are characters */
  unsigned feature_count;
  hb_buffer_t *buffer;
} shaping;

/* ---- Directions and scripts ---- */

static bool find_directions(shaping *shaping) {
  int count = shaping->count;
  FriBidiCharType *types = calloc(count, sizeof *types);
  FriBidiBracketType *brackets = calloc(count, sizeof *brackets);
  FriBidiParType direction = FRIBIDI_PAR_ON;
  bool ok = types && brackets;
  if (ok) {
    for (int i = 0; i < count; i++)
      shaping->order[i] = i;
    fribidi_get_bidi_types(shaping->characters, count, types);
    fribidi_get_bracket_types(shaping->characters, count, types, brackets);
    ok = fribidi_get_par_embedding_levels_ex(types, brackets, count, &direction, shaping->levels) &&
         fribidi_reorder_line(0, types, count, 0, direction, shaping->levels, NULL, shaping->order);
  }
  free(brackets);
  free(types);
  return ok;
}

/* Spaces, digits and marks take the script before them, or at the start of the line the first. */
static void find_scripts(shaping *shaping) {
  hb_script_t current = HB_SCRIPT_COMMON;
  for (int i = 0; i < shaping->count; i++) {
    hb_script_t own = hb_unicode_script(hb_unicode_funcs_get_default(), shaping->characters[i]);
    if (own != HB_SCRIPT_COMMON && own != HB_SCRIPT_INHERITED && own != HB_SCRIPT_UNKNOWN) {
      for (int before = 0; current == HB_SCRIPT_COMMON && before < i; before++)
        shaping->traits[before].script = own;
      current = own;
    }
    shaping->traits[i].script = current;
  }
}

/* ---- Fonts ---- */

static hb_unicode_general_category_t category_of(uint32_t character) {
  return hb_unicode_general_category(hb_unicode_funcs_get_default(), character);
}

static bool belongs_to_the_one_before(uint32_t character) {
  hb_unicode_general_category_t category = category_of(character);
  return category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_FORMAT;
}

static bool is_cursive(uint32_t character) {
  return FRIBIDI_IS_JOIN_BASE_SHAPES(fribidi_get_joining_type(character));
}

/* A character with its marks. */
static int cluster_length(const uint32_t *characters, int count) {
  int length = 1;
  while (length < count && belongs_to_the_one_before(characters[length]))
    length++;
  return length;
}

/* Letters that join, as Arabic's do, would not meet if they came from two fonts. Only so many are tried
 * together, so that the time for a line does not grow with the square of its length. */
static int word_length(const uint32_t *characters, int count) {
  enum { LONGEST_WORD = 64 };
  int length = cluster_length(characters, count);
  while (length < count && length < LONGEST_WORD && is_cursive(characters[0]) &&
         is_cursive(characters[length]))
    length += cluster_length(characters + length, count - length);
  return length;
}

/* Gives one font to as much as should share it: a word, failing that a cluster, and failing that a character.
 * Returns how many characters that is, or 0 if no font has the first. */
static int choose_font(shaping *shaping, int start) {
  const uint32_t *characters = shaping->characters + start;
  int left = shaping->count - start;
  int lengths[] = {word_length(characters, left), cluster_length(characters, left), 1};
  for (size_t attempt = 0; attempt < sizeof lengths / sizeof *lengths; attempt++) {
    font *font = font_list_find(shaping->fonts, characters, lengths[attempt]);
    for (int i = 0; font && i < lengths[attempt]; i++)
      shaping->traits[start + i].font = font;
    if (font)
      return lengths[attempt];
  }
  return 0;
}

static bool find_fonts(shaping *shaping) {
  for (int start = 0; start < shaping->count;) {
    int length = choose_font(shaping, start);
    if (!length) {
      shaping->line->missing = shaping->characters[start];
      return false;
    }
    start += length;
  }
  return true;
}

/* ---- Tabular digits ---- */

static const hb_feature_t TABULAR = {.tag = HB_TAG('t', 'n', 'u', 'm'), .value = 1, .end = (unsigned)-1};

static bool is_digit(uint32_t character) {
  return category_of(character) == HB_UNICODE_GENERAL_CATEGORY_DECIMAL_NUMBER;
}

/* Kerning would move a digit's neighbours by which digit it is. */
static void list_tabular_features(shaping *shaping) {
  shaping->features[shaping->feature_count++] = TABULAR;
  for (int i = 0; i < shaping->count; i++) {
    if (!is_digit(shaping->characters[i]))
      continue;
    if (i == 0 || !is_digit(shaping->characters[i - 1]))
      shaping->features[shaping->feature_count++] =
          (hb_feature_t){.tag = HB_TAG('k', 'e', 'r', 'n'), .start = i};
    shaping->features[shaping->feature_count - 1].end = i + 1;
  }
}

static void start_buffer(shaping *shaping, hb_script_t script, hb_direction_t direction) {
  hb_buffer_clear_contents(shaping->buffer);
  hb_buffer_set_script(shaping->buffer, script);
  hb_buffer_set_direction(shaping->buffer, direction);
  hb_buffer_set_language(shaping->buffer, shaping->fonts->language);
}

/* Not every font has tabular digits, so each is also centred in the width of the widest. */
static hb_position_t widest_digit(shaping *shaping, const traits *traits) {
  const hb_feature_t features[] = {TABULAR, {.tag = HB_TAG('k', 'e', 'r', 'n'), .end = (unsigned)-1}};
  start_buffer(shaping, traits->script, HB_DIRECTION_LTR);
  hb_buffer_add_utf8(shaping->buffer, "0123456789", -1, 0, -1);
  hb_shape(traits->font->shaper, shaping->buffer, features, 2);
  unsigned count;
  const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(shaping->buffer, &count);
  const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(shaping->buffer, NULL);
  hb_position_t widest = 0;
  for (unsigned i = 0; i < count; i++)
    if (infos[i].codepoint && positions[i].x_advance > widest)
      widest = positions[i].x_advance;
  return widest;
}

/* ---- Runs ---- */

static text_status use_font(line *line, font *font, int size) {
  if (!font_set_size(font, size))
    return TEXT_BAD_FONT;
  int64_t ascent = FT_MulFix(font->face->ascender, font->face->size->metrics.y_scale);
  int64_t descent = -FT_MulFix(font->face->descender, font->face->size->metrics.y_scale);
  line->ascent = ascent > line->ascent ? ascent : line->ascent;
  line->descent = descent > line->descent ? descent : line->descent;
  return TEXT_OK;
}

/* Moves what the buffer holds to the end of the line. */
static text_status append_glyphs(shaping *shaping, font *font, hb_position_t digit_width) {
  line *line = shaping->line;
  unsigned count;
  const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(shaping->buffer, &count);
  const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(shaping->buffer, NULL);
  glyph *glyphs = realloc(line->glyphs, (line->glyph_count + count + 1) * sizeof *glyphs);
  if (!glyphs)
    return TEXT_NO_MEMORY;
  line->glyphs = glyphs;
  for (unsigned i = 0; i < count; i++) {
    uint32_t character = shaping->characters[infos[i].cluster];
    int64_t advance = positions[i].x_advance;
    bool is_narrow = character >= '0' && character <= '9' && advance > 0 && advance < digit_width;
    int64_t spare = is_narrow ? digit_width - advance : 0;
    glyphs[line->glyph_count++] = (glyph){.font = font,
                                          .index = infos[i].codepoint,
                                          .x = line->width + positions[i].x_offset + spare / 2,
                                          .y = positions[i].y_offset};
    line->width += advance + spare;
  }
  return TEXT_OK;
}

static text_status shape_run(shaping *shaping, int start, int length) {
  const traits *traits = &shaping->traits[start];
  text_status status = use_font(shaping->line, traits->font, shaping->style->size);
  if (status != TEXT_OK)
    return status;
  hb_position_t digit_width = shaping->style->tabular ? widest_digit(shaping, traits) : 0;
  start_buffer(shaping, traits->script, shaping->levels[start] % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
  hb_buffer_add_codepoints(shaping->buffer, shaping->characters, shaping->count, start, length);
  hb_shape(traits->font->shaper, shaping->buffer, shaping->features, shaping->feature_count);
  if (!hb_buffer_allocation_successful(shaping->buffer))
    return TEXT_NO_MEMORY;
  return append_glyphs(shaping, traits->font, digit_width);
}

static bool share_a_run(const shaping *shaping, int a, int b) {
  return abs(a - b) == 1 && shaping->levels[a] == shaping->levels[b] &&
         shaping->traits[a].font == shaping->traits[b].font &&
         shaping->traits[a].script == shaping->traits[b].script;
}

static text_status shape_runs(shaping *shaping) {
  if (!find_directions(shaping))
    return TEXT_NO_MEMORY;
  if (!find_fonts(shaping))
    return TEXT_NO_GLYPH;
  find_scripts(shaping);
  if (shaping->style->tabular)
    list_tabular_features(shaping);
  const FriBidiStrIndex *order = shaping->order;
  text_status status = TEXT_OK;
  for (int left = 0; left < shaping->count && status == TEXT_OK;) {
    int right = left;
    while (right + 1 < shaping->count && share_a_run(shaping, order[right], order[right + 1]))
      right++;
    status = shape_run(shaping, order[left] < order[right] ? order[left] : order[right], right - left + 1);
    left = right + 1;
  }
  return status;
}

text_status line_shape(line *line, font_list *fonts, const line_style *style, const uint32_t *characters,
                       int count) {
  text_status status = use_font(line, &fonts->chosen[0], style->size);
  if (status != TEXT_OK || count == 0)
    return status;
  shaping shaping = {.line = line,
                     .fonts = fonts,
                     .style = style,
                     .characters = characters,
                     .count = count,
                     .traits = calloc(count, sizeof(traits)),
                     .levels = calloc(count, sizeof(FriBidiLevel)),
                     .order = calloc(count, sizeof(FriBidiStrIndex)),
                     .features = calloc(count + 1, sizeof(hb_feature_t)),
                     .buffer = hb_buffer_create()};
  bool has_memory = shaping.traits && shaping.levels && shaping.order && shaping.features;
  status = has_memory ? shape_runs(&shaping) : TEXT_NO_MEMORY;
  hb_buffer_destroy(shaping.buffer);
  free(shaping.features);
  free(shaping.order);
  free(shaping.levels);
  free(shaping.traits);
  return status;
}

void line_destroy(line *line) {
  free(line->glyphs);
}
