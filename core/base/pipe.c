#include "base/pipe.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int write_all(int descriptor, const char *bytes, size_t count, double seconds) {
  double deadline = clock_seconds() + seconds;
  while (count) {
    ssize_t written = write(descriptor, bytes, count);
    if (written > 0) {
      bytes += written;
      count -= (size_t)written;
      deadline = clock_seconds() + seconds;
      continue;
    }
    if (written < 0 && errno != EAGAIN && errno != EINTR)
      return errno;
    double left = deadline - clock_seconds();
    if (left <= 0)
      return ETIMEDOUT;
    poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, (int)ceil(1000 * fmin(left, 60)));
  }
  return 0;
}

/* Other processes may share the descriptor's flags, and the signals are the host's, so both are put back. */
int pipe_write(int descriptor, const void *bytes, size_t count, double seconds) {
  int flags = fcntl(descriptor, F_GETFL);
  if (flags < 0 || fcntl(descriptor, F_SETFL, flags | O_NONBLOCK) < 0)
    return errno;
  sigset_t broken, before;
  sigemptyset(&broken);
  sigaddset(&broken, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken, &before);
  int failure = write_all(descriptor, bytes, count, seconds);
  if (failure == EPIPE)
    sigtimedwait(&broken, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  fcntl(descriptor, F_SETFL, flags);
  return failure;
}
