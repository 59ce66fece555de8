/* A failure that some thread has met on behalf of a frame. The frames before that one still finish. */
#ifndef WEFT_BASE_FAULT_H
#define WEFT_BASE_FAULT_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

#define NO_FAULT UINT64_MAX

/* A monitor's lock guards it, but any thread may read `serial`. */
typedef struct fault {
  _Atomic uint64_t serial; /* of the frame: 0 stops them all, and NO_FAULT none */
  weft_error error;
} fault;

/* Keeps the earliest frame's. The caller then wakes the host. */
static inline void fault_note(fault *fault, uint64_t serial, const weft_error *error) {
  if (serial >= fault->serial)
    return;
  fault->error = *error;
  fault->serial = serial;
}

#endif
