/* Small arithmetic that C lacks. */
#ifndef WEFT_BASE_NUMBER_H
#define WEFT_BASE_NUMBER_H

#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

static inline uint64_t round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

static inline double mebibytes(uint64_t bytes) {
  return (double)bytes / (1024.0 * 1024.0);
}

#endif
