/* Deadlines that end the process by a signal. */
#ifndef WEFT_SHADER_WORKER_TIMER_H
#define WEFT_SHADER_WORKER_TIMER_H

#include "base/number.h"

#include <sys/time.h>

/* `which` is ITIMER_PROF for CPU time, or ITIMER_REAL for the clock's. 0 seconds lifts the deadline. */
static inline void timer_set(int which, double seconds) {
  double bounded = MIN(seconds, 1e9);
  struct itimerval timer = {.it_value.tv_sec = (time_t)bounded};
  timer.it_value.tv_usec = (suseconds_t)((bounded - (double)timer.it_value.tv_sec) * 1e6);
  setitimer(which, &timer, NULL);
}

#endif
