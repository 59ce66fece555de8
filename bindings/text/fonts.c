#include "fonts.h"

#include <stdlib.h>
#include <strings.h>

/* ---- One font ---- */

static int integer_of(const FcPattern *pattern, const char *key) {
  int value = 0;
  FcPatternGetInteger(pattern, key, 0, &value);
  return value;
}

static bool is_set(const FcPattern *pattern, const char *key) {
  FcBool value = FcFalse;
  FcPatternGetBool(pattern, key, 0, &value);
  return value;
}

/* The outlines of a colour font, if it has any, are often blank. */
static bool has_plain_outlines(const FcPattern *pattern) {
  return is_set(pattern, FC_OUTLINE) && !is_set(pattern, FC_COLOR);
}

bool font_set_size(font *font, int size) {
  if (font->size == size)
    return true;
  font->size = 0;
  if (FT_Set_Char_Size(font->face, 0, size, 0, 0))
    return false;
  hb_ft_font_changed(font->shaper);
  font->size = size;
  return true;
}

static bool open_font(font *font, FT_Library library, const FcPattern *pattern) {
  FcChar8 *path = NULL;
  font->refused = FcPatternGetString(pattern, FC_FILE, 0, &path) != FcResultMatch ||
                  FT_New_Face(library, (const char *)path, integer_of(pattern, FC_INDEX), &font->face);
  if (font->refused)
    return false;
  font->shaper = hb_ft_font_create_referenced(font->face);
  hb_ft_font_set_load_flags(font->shaper, GLYPH_LOAD_FLAGS);
  font->refused = !font_set_size(font, 16 * SUBPIXELS);
  return !font->refused;
}

static void close_font(font *font) {
  hb_font_destroy(font->shaper);
  if (font->face)
    FT_Done_Face(font->face);
}

/* ---- The list ---- */

text_status font_list_open(font_list *list, FcConfig *config, const font_style *style) {
  list->config = FcConfigReference(config);
  list->bold = style->bold;
  list->italic = style->italic;
  /* Both libraries would otherwise take the locale's language, and a render would depend on who starts it. */
  list->language = hb_language_from_string(style->language ? style->language : "und", -1);
  list->style = FcPatternBuild(
      NULL, FC_WEIGHT, FcTypeInteger, style->bold ? FC_WEIGHT_BOLD : FC_WEIGHT_REGULAR, FC_SLANT,
      FcTypeInteger, style->italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN, FC_WIDTH, FcTypeInteger,
      FC_WIDTH_NORMAL, FC_LANG, FcTypeString, style->language ? style->language : "en", NULL);
  list->trial = hb_buffer_create();
  return list->style && !FT_Init_FreeType(&list->library) ? TEXT_OK : TEXT_NO_MEMORY;
}

void font_list_close(font_list *list) {
  for (int i = 0; i < list->chosen_count; i++)
    close_font(&list->chosen[i]);
  for (int i = 0; list->fallbacks && i < list->system->nfont; i++)
    close_font(&list->fallbacks[i]);
  free(list->fallbacks);
  if (list->system)
    FcFontSetDestroy(list->system);
  if (list->style)
    FcPatternDestroy(list->style);
  hb_buffer_destroy(list->trial);
  if (list->library)
    FT_Done_FreeType(list->library);
  if (list->config)
    FcConfigDestroy(list->config);
  *list = (font_list){0};
}

/* ---- Choosing fonts ---- */

static bool has_style(const font_list *list, const FcPattern *face) {
  return (!list->bold || integer_of(face, FC_WEIGHT) >= FC_WEIGHT_DEMIBOLD) &&
         (!list->italic || integer_of(face, FC_SLANT) != FC_SLANT_ROMAN);
}

static text_status add_face(font_list *list, const FcPattern *face) {
  if (!has_plain_outlines(face))
    return TEXT_NO_OUTLINES;
  if (!has_style(list, face))
    return TEXT_NO_STYLE;
  return open_font(&list->chosen[list->chosen_count++], list->library, face) ? TEXT_OK : TEXT_BAD_FONT;
}

/* Adds the face that is nearest to the list's style, and destroys the set. */
static text_status add_nearest(font_list *list, FcFontSet *faces) {
  if (!faces)
    return TEXT_NO_MEMORY;
  FcResult result;
  /* Unlike matching, sorting gives the faces as they are, with no slant or weight that is to be faked. */
  FcFontSet *sorted =
      faces->nfont ? FcFontSetSort(list->config, &faces, 1, list->style, FcFalse, NULL, &result) : NULL;
  text_status status = TEXT_NO_FONT;
  for (int i = 0; sorted && i < sorted->nfont && status == TEXT_NO_FONT; i++)
    if (!is_set(sorted->fonts[i], FC_VARIABLE))
      status = add_face(list, sorted->fonts[i]);
  if (sorted)
    FcFontSetDestroy(sorted);
  FcFontSetDestroy(faces);
  return status;
}

/* The system's faces that have this value. */
static FcFontSet *faces_with(const font_list *list, const char *key, const char *value) {
  FcPattern *wanted = FcPatternBuild(NULL, key, FcTypeString, value, NULL);
  FcObjectSet *keys = FcObjectSetBuild(FC_FILE, FC_INDEX, FC_WEIGHT, FC_SLANT, FC_WIDTH, FC_OUTLINE, FC_COLOR,
                                       FC_VARIABLE, NULL);
  FcFontSet *faces = wanted && keys ? FcFontList(list->config, wanted, keys) : NULL;
  if (keys)
    FcObjectSetDestroy(keys);
  if (wanted)
    FcPatternDestroy(wanted);
  return faces;
}

/* All the system's faces, in the order that its configuration prefers for a generic family. */
static FcFontSet *faces_like(const font_list *list, const char *generic) {
  FcPattern *wanted = FcPatternDuplicate(list->style);
  if (!wanted)
    return NULL;
  FcResult result;
  FcPatternAddString(wanted, FC_FAMILY, (const FcChar8 *)generic);
  FcConfigSubstitute(list->config, wanted, FcMatchPattern);
  FcDefaultSubstitute(wanted);
  FcFontSet *faces = FcFontSort(list->config, wanted, FcFalse, NULL, &result);
  FcPatternDestroy(wanted);
  return faces;
}

static bool can_stand_in(const FcPattern *face) {
  return has_plain_outlines(face) && !is_set(face, FC_VARIABLE);
}

static text_status add_generic(font_list *list, const char *generic) {
  FcFontSet *faces = faces_like(list, generic);
  text_status status = TEXT_NO_FONT;
  for (int i = 0; faces && i < faces->nfont && status == TEXT_NO_FONT; i++)
    if (can_stand_in(faces->fonts[i]))
      status = add_face(list, faces->fonts[i]);
  if (faces)
    FcFontSetDestroy(faces);
  return status;
}

/* Fontconfig's own matching answers every name with some font, so only a generic one is left to it. */
text_status font_list_add_name(font_list *list, const char *name) {
  static const char *const GENERIC[] = {"sans-serif", "sans", "serif", "monospace", "mono", NULL};
  static const char *const KEYS[] = {FC_FAMILY, FC_FULLNAME, FC_POSTSCRIPT_NAME, NULL};
  for (const char *const *generic = GENERIC; *generic; generic++)
    if (strcasecmp(name, *generic) == 0)
      return add_generic(list, *generic);
  text_status status = TEXT_NO_FONT;
  for (const char *const *key = KEYS; *key && status == TEXT_NO_FONT; key++)
    status = add_nearest(list, faces_with(list, *key, name));
  return status;
}

text_status font_list_add_file(font_list *list, const char *path) {
  FcFontSet *faces = FcFontSetCreate();
  if (faces)
    FcFreeTypeQueryAll((const FcChar8 *)path, (unsigned)-1, NULL, NULL, faces);
  text_status status = add_nearest(list, faces);
  return status == TEXT_NO_FONT ? TEXT_BAD_FONT : status;
}

FcFontSet *font_families(FcConfig *config) {
  FcObjectSet *keys = FcObjectSetBuild(FC_FAMILY, NULL);
  FcPattern *any = FcPatternCreate();
  FcFontSet *families = keys && any ? FcFontList(config, any, keys) : NULL;
  if (any)
    FcPatternDestroy(any);
  if (keys)
    FcObjectSetDestroy(keys);
  return families;
}

/* ---- Finding one for some characters ---- */

/* A font's list of characters would not tell: the shaper composes accents, and makes up spaces and marks of
 * direction. */
static bool can_show(font_list *list, const font *font, const uint32_t *characters, int count) {
  hb_buffer_clear_contents(list->trial);
  hb_buffer_add_codepoints(list->trial, characters, count, 0, count);
  hb_buffer_set_language(list->trial, list->language);
  hb_buffer_guess_segment_properties(list->trial);
  hb_shape(font->shaper, list->trial, NULL, 0);
  unsigned glyph_count;
  const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(list->trial, &glyph_count);
  for (unsigned i = 0; i < glyph_count; i++)
    if (glyphs[i].codepoint == 0)
      return false;
  return true;
}

static bool has_character(const FcPattern *face, uint32_t character) {
  FcCharSet *characters = NULL;
  return FcPatternGetCharSet(face, FC_CHARSET, 0, &characters) == FcResultMatch &&
         FcCharSetHasChar(characters, character);
}

static font *find_fallback(font_list *list, const uint32_t *characters, int count) {
  if (!list->system)
    list->system = faces_like(list, "sans-serif");
  if (!list->system)
    return NULL;
  if (!list->fallbacks)
    list->fallbacks = calloc((size_t)list->system->nfont + 1, sizeof *list->fallbacks);
  for (int i = 0; list->fallbacks && i < list->system->nfont; i++) {
    const FcPattern *face = list->system->fonts[i];
    font *font = &list->fallbacks[i];
    if (font->refused || !has_character(face, characters[0]) || !can_stand_in(face))
      continue;
    if ((font->face || open_font(font, list->library, face)) && can_show(list, font, characters, count))
      return font;
  }
  return NULL;
}

font *font_list_find(font_list *list, const uint32_t *characters, int count) {
  for (int i = 0; i < list->chosen_count; i++)
    if (can_show(list, &list->chosen[i], characters, count))
      return &list->chosen[i];
  return find_fallback(list, characters, count);
}
