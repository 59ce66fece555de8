/* Small arithmetic that C lacks. The macros evaluate their arguments twice. */
#ifndef WEFT_BASE_NUMBER_H
#define WEFT_BASE_NUMBER_H

#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

static inline double mebibytes(uint64_t bytes) {
  return (double)bytes / (1024.0 * 1024.0);
}

#endif
