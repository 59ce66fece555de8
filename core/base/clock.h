/* The monotonic clock. */
#ifndef WEFT_BASE_CLOCK_H
#define WEFT_BASE_CLOCK_H

#include <errno.h>
#include <semaphore.h>
#include <stdbool.h>
#include <uv.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

static inline double clock_seconds(void) {
  return (double)uv_hrtime() * 1e-9;
}

/* The time `seconds` from now, or a year if that is sooner. */
static inline struct timespec clock_after(double seconds) {
  long long nanoseconds = (long long)uv_hrtime() + (long long)((seconds > 3e7 ? 3e7
                                                                : seconds > 0 ? seconds
                                                                              : 0) *
                                                               1e9);
  return (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
}

/* Takes a semaphore, unless `seconds` pass first. */
static inline bool clock_await(uv_sem_t *semaphore, double seconds) {
  struct timespec until = clock_after(seconds);
  while (sem_clockwait(semaphore, CLOCK_MONOTONIC, &until) != 0)
    if (errno != EINTR)
      return false;
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(semaphore); /* it does not know sem_clockwait */
#endif
  return true;
}

#endif
