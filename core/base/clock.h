/* The monotonic clock. */
#ifndef WEFT_BASE_CLOCK_H
#define WEFT_BASE_CLOCK_H

#include <stdbool.h>
#include <uv.h>

static inline double clock_seconds(void) {
  return (double)uv_hrtime() * 1e-9;
}

/* A wait of `seconds` in nanoseconds: none if it is negative, and at most a year. */
static inline uint64_t clock_nanoseconds(double seconds) {
  const double year = 3e7;
  if (seconds > year)
    seconds = year;
  return seconds > 0 ? (uint64_t)(seconds * 1e9) : 0;
}

/* Waits on a condition, and returns false if the deadline comes first. */
static inline bool clock_wait_until(uv_cond_t *condition, uv_mutex_t *lock, double deadline) {
  return uv_cond_timedwait(condition, lock, clock_nanoseconds(deadline - clock_seconds())) == 0;
}

/* Takes a semaphore, unless `seconds` pass first. */
bool clock_await(uv_sem_t *semaphore, double seconds);

#endif
