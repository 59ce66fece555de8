#include "media/scene/records.h"

#include <fcntl.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

void widen_output(void) {
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
}
