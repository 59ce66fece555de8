#include "media/numbers.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the thread's locale until now. */
static locale_t enter_c_locale(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static void leave_c_locale(locale_t before) {
  freelocale(uselocale(before));
}

bool numbers_parse(const char *text, double *numbers, uint32_t count) {
  locale_t before = enter_c_locale();
  bool is_whole = true;
  for (uint32_t i = 0; is_whole && i < count; i++) {
    char *end;
    numbers[i] = strtod(text, &end);
    is_whole = end != text && isfinite(numbers[i]);
    text = end;
  }
  leave_c_locale(before);
  return is_whole;
}

bool numbers_format(const double *numbers, uint32_t count, char text[NUMBERS_TEXT_BYTES]) {
  locale_t before = enter_c_locale();
  int length = 0;
  *text = '\0';
  for (uint32_t i = 0; i < count && length < NUMBERS_TEXT_BYTES; i++)
    length += snprintf(text + length, NUMBERS_TEXT_BYTES - length, i ? " %.12g" : "%.12g", numbers[i]);
  leave_c_locale(before);
  return length < NUMBERS_TEXT_BYTES;
}
