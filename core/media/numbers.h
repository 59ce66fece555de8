/* Numbers in a file's text, with a decimal point whatever the host's locale. */
#ifndef WEFT_MEDIA_NUMBERS_H
#define WEFT_MEDIA_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

enum { NUMBERS_TEXT_BYTES = 1024 };

/* False unless the text begins with that many finite ones. */
bool numbers_parse(const char *text, double *numbers, uint32_t count);

/* With spaces between them. False if they do not fit. */
bool numbers_format(const double *numbers, uint32_t count, char text[NUMBERS_TEXT_BYTES]);

#endif
