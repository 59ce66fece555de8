/* How setting a text can end. The Lua library words the messages. */
#ifndef WEFT_TEXT_STATUS_H
#define WEFT_TEXT_STATUS_H

#define TEXT_STATUSES(X)                                                                                     \
  X(TEXT_OK, "ok")                                                                                           \
  X(TEXT_NO_MEMORY, "no-memory")                                                                             \
  X(TEXT_NO_FONT, "no-font")                                                                                 \
  X(TEXT_NO_STYLE, "no-style")                                                                               \
  X(TEXT_NO_OUTLINES, "no-outlines")                                                                         \
  X(TEXT_BAD_FONT, "bad-font")                                                                               \
  X(TEXT_NO_GLYPH, "no-glyph")                                                                               \
  X(TEXT_TOO_LARGE, "too-large")

#define TEXT_STATUS_ENUMERATOR(enumerator, name) enumerator,
typedef enum text_status { TEXT_STATUSES(TEXT_STATUS_ENUMERATOR) } text_status;

#endif
