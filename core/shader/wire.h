/* What passes between the library and its compiler processes, which are built together. */
#ifndef WEFT_SHADER_WIRE_H
#define WEFT_SHADER_WIRE_H

#include "shader/program.h"

enum { WIRE_MAX_BYTES = 64 << 20 };

/* Followed by the sources. A length counts the closing NUL, and is 0 for an absent stage. */
typedef struct wire_request {
  uint32_t lengths[STAGE_COUNT];
} wire_request;

/* Followed by `bytes` bytes: a packed program if the status is WEFT_OK, else a weft_error. A new process
 * sends one reply of 0 bytes when it is ready for work.
 *
 * A packed program is a `program` and then all that it points to, each pointer holding an offset from the
 * start, or 0 for NULL. Its `hash` covers every byte after that field. */
typedef struct wire_reply {
  uint32_t status;
  uint32_t bytes;
} wire_reply;

#endif
