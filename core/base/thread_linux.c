#include "base/thread.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int32_t thread_id(void) {
  return gettid();
}

int thread_open_statistics(void) {
  return open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
}

/* The file holds the nanoseconds spent running, and then those spent waiting to run. */
double thread_preempted_ms(int statistics) {
  char text[96] = "";
  char *rest;
  if (pread(statistics, text, sizeof text - 1, 0) <= 0)
    return -1;
  strtoull(text, &rest, 10);
  return (double)strtoull(rest, NULL, 10) * 1e-6;
}
