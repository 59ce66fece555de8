/* Asking the system for a priority. */
#ifndef WEFT_BASE_PRIORITY_H
#define WEFT_BASE_PRIORITY_H

#include "weft/priority.h"

#include <sys/types.h>

/* Sets the level of a process, or with 0 of the calling thread, and returns what the system then reports.
 * An ordinary user cannot undo a lower level, so a thread does this once, as it starts. Normal leaves it as
 * the host has it, and what it starts inherits no raised level. */
weft_level priority_take(pid_t id, weft_level level);

/* The same for the calling thread, which does little but must wake on time. No nice value ensures that, so at
 * `high` it also takes the lowest real-time rank, if it may. */
weft_level priority_take_punctual(weft_level level);

#endif
