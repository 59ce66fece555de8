#include "base/error.h"

#include <stdio.h>

const char *weft_status_name(weft_status status) {
#define NAME(id, code, warning) code,
  static const char *const names[] = {WEFT_STATUSES(NAME)};
  return (size_t)status < COUNT_OF(names) ? names[status] : NULL;
}

void error_locate(weft_error *error, weft_origin origin) {
  if (!error)
    return;
  error->line = origin.line;
  snprintf(error->file, sizeof error->file, "%s", origin.file ? origin.file : "");
}

void error_format(weft_error *error, weft_status code, weft_origin origin, const char *format, va_list args) {
  if (!error)
    return;
  error->code = code;
  error_locate(error, origin);
  vsnprintf(error->message, sizeof error->message, format, args);
}

void error_set(weft_error *error, weft_status code, weft_origin origin, const char *format, ...) {
  va_list args;
  va_start(args, format);
  error_format(error, code, origin, format, args);
  va_end(args);
}

weft_status error_copy(weft_error *error, const weft_error *from) {
  if (error)
    *error = *from;
  return from->code;
}
