#include "media/scene/records.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, LEAST_LENT = 1 << 16 };

void widen_output(void) {
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
}

/* A pipe can borrow the pages, which saves a copy. What it does not take is written as usual. */
void put_lasting_piece(const void *bytes, size_t size) {
  const char *next = bytes;
  while (size >= LEAST_LENT && fflush(stdout) == 0) {
    ssize_t lent = vmsplice(STDOUT_FILENO, &(struct iovec){(void *)next, size}, 1, 0);
    if (lent <= 0)
      break;
    next += lent;
    size -= (size_t)lent;
  }
  put_piece(next, size);
}
