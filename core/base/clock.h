/* The monotonic clock. */
#ifndef WEFT_BASE_CLOCK_H
#define WEFT_BASE_CLOCK_H

#include <uv.h>

static inline double clock_seconds(void) {
  return (double)uv_hrtime() * 1e-9;
}

#endif
