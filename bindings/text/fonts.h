/* The fonts that a text is set in: those that were asked for, and then the system's, for what those lack. */
#ifndef WEFT_TEXT_FONTS_H
#define WEFT_TEXT_FONTS_H

#include "status.h"

#include <fontconfig/fontconfig.h>
#include <hb-ft.h>
#include <stdbool.h>

enum { MOST_CHOSEN_FONTS = 16 };

/* Lengths are in 64ths of a pixel, as FreeType has them. */
enum { SUBPIXELS = 64 };

/* Hinting would make a text's shape depend on its size. */
#define GLYPH_LOAD_FLAGS (FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP)

typedef struct font {
  FT_Face face;
  hb_font_t *shaper;
  int size;     /* of the em, which the face and the shaper are set to */
  bool refused; /* its file could not be opened */
} font;

typedef struct font_style {
  bool bold;
  bool italic;
  const char *language; /* as in BCP 47; may be NULL */
} font_style;

/* All zeros is a closed one. It is for one thread at a time, and its fonts last until it is closed. */
typedef struct font_list {
  FcConfig *config;
  FT_Library library;
  FcPattern *style;
  bool bold;
  bool italic;
  hb_language_t language;
  hb_buffer_t *trial;
  font chosen[MOST_CHOSEN_FONTS];
  int chosen_count;
  FcFontSet *system; /* the best first; NULL until a character needs them */
  font *fallbacks;   /* one for each of those, opened as it is needed */
} font_list;

/* The list takes a reference to the configuration. Close it even if this fails. */
text_status font_list_open(font_list *list, FcConfig *config, const font_style *style);
void font_list_close(font_list *list);

/* Each adds a font, up to MOST_CHOSEN_FONTS. A name is a family's, a face's or a generic one. */
text_status font_list_add_name(font_list *list, const char *name);
text_status font_list_add_file(font_list *list, const char *path);

/* The first font that can show all these characters together, or NULL. */
font *font_list_find(font_list *list, const uint32_t *characters, int count);

bool font_set_size(font *font, int size);

/* The system's fonts, with their families alone. The caller destroys the set, which may be NULL. */
FcFontSet *font_families(FcConfig *config);

#endif
