/* Writing to a descriptor whose reader may stall, or leave. */
#ifndef WEFT_BASE_PIPE_H
#define WEFT_BASE_PIPE_H

#include <stddef.h>

/* Writes all the bytes and returns 0, or returns an errno: ETIMEDOUT if the reader takes nothing for
 * `seconds`, and EPIPE, with no signal, if it has gone. */
int pipe_write(int descriptor, const void *bytes, size_t count, double seconds);

#endif
