#include "media/scene/report.h"

#include "media/scene/records.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WARNINGS = 40, MESSAGE_BYTES = 600 };

static void put_message(record_kind kind, const char *code, const char *message) {
  put_record(kind, code, message, strlen(message));
}

_Noreturn void refuse(const char *code, const char *format, ...) {
  char reason[MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(reason, sizeof reason, format, args);
  va_end(args);
  flockfile(stdout);
  put_message(RECORD_REFUSAL, code, reason);
  fflush(stdout);
  _exit(1);
}

_Noreturn void refuse_memory(void) {
  refuse("limit", "it needs over 4 GiB of memory");
}

_Noreturn void refuse_triangles(void) {
  refuse("limit", "it has over 50,000,000 triangles");
}

_Noreturn void refuse_parts(void) {
  refuse("limit", "it has over 200,000 parts");
}

static void warn_once(const char *code, const char *message) {
  static char said[MOST_WARNINGS][MESSAGE_BYTES];
  static int count;
  for (int i = 0; i < count && i < MOST_WARNINGS; i++)
    if (!strcmp(said[i], message))
      return;
  if (count < MOST_WARNINGS) {
    snprintf(said[count++], MESSAGE_BYTES, "%s", message);
    put_message(RECORD_WARNING, code, message);
  } else if (count++ == MOST_WARNINGS) {
    put_message(RECORD_WARNING, code, "still more is left out, of which Weft lists only the first 40");
  }
}

void warn_of(const char *code, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);
  flockfile(stdout);
  warn_once(code, message);
  funlockfile(stdout);
}

void note_source(const char *path) {
  put_message(RECORD_SOURCE, "", path);
  fflush(stdout);
}
