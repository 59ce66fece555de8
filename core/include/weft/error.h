/* Diagnostics: a stable code, a message for people, and the user's own line. */
#ifndef WEFT_ERROR_H
#define WEFT_ERROR_H

#ifdef __cplusplus
#define WEFT_API extern "C" __attribute__((visibility("default")))
#else
#define WEFT_API __attribute__((visibility("default")))
#endif

/* X(enumerator, code, is a warning). New codes go at the end. */
#define WEFT_STATUSES(X)                                                                                     \
  X(OK, "ok", 0)                                                                                             \
  X(SCRIPT, "script", 0)                                                                                     \
  X(UNKNOWN_KEY, "unknown-key", 0)                                                                           \
  X(BAD_VALUE, "bad-value", 0)                                                                               \
  X(DUPLICATE_NAME, "duplicate-name", 0)                                                                     \
  X(MISSING_FILE, "missing-file", 0)                                                                         \
  X(BAD_FILE, "bad-file", 0)                                                                                 \
  X(SHADER, "shader", 0)                                                                                     \
  X(UNBOUND, "unbound", 0)                                                                                   \
  X(UNKNOWN_BINDING, "unknown-binding", 0)                                                                   \
  X(TYPE_MISMATCH, "type-mismatch", 0)                                                                       \
  X(READ_BEFORE_WRITE, "read-before-write", 0)                                                               \
  X(FEEDBACK, "feedback", 0)                                                                                 \
  X(CHANNEL, "channel", 0)                                                                                   \
  X(DEADLOCK, "deadlock", 0)                                                                                 \
  X(NO_OUTPUT, "no-output", 0)                                                                               \
  X(LIMIT, "limit", 0)                                                                                       \
  X(UNSUPPORTED, "unsupported", 0)                                                                           \
  X(TIMEOUT, "timeout", 0)                                                                                   \
  X(DEVICE, "device", 0)                                                                                     \
  X(IO, "io", 0)                                                                                             \
  X(CULLED, "culled", 1)                                                                                     \
  X(UNUSED, "unused", 1)                                                                                     \
  X(OVERWRITTEN, "overwritten", 1)                                                                           \
  X(PRIORITY, "priority", 1)                                                                                 \
  X(PING_PONG, "ping-pong", 1)                                                                               \
  X(NON_FINITE, "non-finite", 0)                                                                             \
  X(PAST_END, "past-end", 1)                                                                                 \
  X(DAMAGED, "damaged", 1)

typedef enum weft_status {
#define WEFT_X(id, code, warning) WEFT_##id,
  WEFT_STATUSES(WEFT_X)
#undef WEFT_X
} weft_status;

/* Where the user declared something. Diagnostics about it point there. */
typedef struct weft_origin {
  const char *file;
  int line;
} weft_origin;

#define WEFT_HERE ((weft_origin){__FILE__, __LINE__})

/* `file` is empty and `line` is 0 when no line of the user's is at fault. */
typedef struct weft_error {
  weft_status code;
  int line;
  char file[1024];
  char message[2048];
} weft_error;

/* The stable name of a code, such as "read-before-write"; NULL past the last. */
WEFT_API const char *weft_status_name(weft_status status);

#endif
