/* libuv has no timed wait for a semaphore, but on Linux its semaphores are the C library's. */
#include "base/clock.h"

#include <errno.h>
#include <semaphore.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

enum { NANOSECONDS = 1000000000 };

bool clock_await(uv_sem_t *semaphore, double seconds) {
  uint64_t deadline = uv_hrtime() + clock_nanoseconds(seconds);
  struct timespec until = {.tv_sec = (time_t)(deadline / NANOSECONDS),
                           .tv_nsec = (long)(deadline % NANOSECONDS)};
  while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &until) != 0)
    if (errno != EINTR)
      return false;
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(semaphore); /* ThreadSanitizer does not know sem_clockwait. */
#endif
  return true;
}
