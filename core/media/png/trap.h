/* Catching libpng's failures. Its error pointer is a buffer of TRAP_REASON_BYTES. */
#ifndef WEFT_MEDIA_PNG_TRAP_H
#define WEFT_MEDIA_PNG_TRAP_H

#include <png.h>

enum { TRAP_REASON_BYTES = 200 };

static inline void trap_error(png_structp png, const char *reason) {
  snprintf(png_get_error_ptr(png), TRAP_REASON_BYTES, "%s", reason);
  png_longjmp(png, 1);
}

/* Warnings leave the pixels whole. */
static inline void trap_warning(png_structp png, const char *reason) {
  (void)png;
  (void)reason;
}

#endif
