/* Filling in a weft_error. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include "weft/error.h"

#include <stdarg.h>

#define NOWHERE ((weft_origin){0})
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns the status of `call` from the enclosing function unless it is WEFT_OK. */
#define TRY(call)                                                                                            \
  do {                                                                                                       \
    weft_status tried = (call);                                                                              \
    if (tried != WEFT_OK)                                                                                    \
      return tried;                                                                                          \
  } while (0)

/* Each fills *error unless it is NULL. */
void error_format(weft_error *error, weft_status code, weft_origin origin, const char *format, va_list args)
    __attribute__((format(printf, 4, 0)));
void error_set(weft_error *error, weft_status code, weft_origin origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Fills *error and gives `code`, which is evaluated twice. A macro, so that analysers see the result. */
#define fail(error, code, origin, ...) (error_set((error), (code), (origin), __VA_ARGS__), (code))
#define fail_memory(error) fail((error), WEFT_LIMIT, NOWHERE, "out of host memory")
#define fail_threads(error) fail((error), WEFT_LIMIT, NOWHERE, "the system has no threads to spare")

/* Copies `from` to *error unless that is NULL, and returns its code. */
weft_status error_copy(weft_error *error, const weft_error *from);

/* Points an error at the user's line, keeping its message. */
void error_locate(weft_error *error, weft_origin origin);

#endif
