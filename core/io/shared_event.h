/* A counter that the processes of one user share by name. It starts from 0 when none has it open. */
#ifndef WEFT_IO_SHARED_EVENT_H
#define WEFT_IO_SHARED_EVENT_H

#include "base/error.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct shared_event shared_event;

/* A thread of its own calls `hear` when the value rises, and now and then besides. Opening and closing
 * each wait at most `timeout` seconds for another process to do the same. */
weft_status shared_event_open(const char *name, double timeout, void (*hear)(void *context, uint64_t value),
                              void *context, shared_event **event, weft_error *error);
/* Takes NULL. */
void shared_event_close(shared_event *event);

/* From its first call, even with 0, this process counts as a signaller until it closes the event or dies. */
void shared_event_raise(shared_event *event, uint64_t value);

/* Whether it has had a signaller, has none now, and is below `value`. */
bool shared_event_is_orphan(const shared_event *event, uint64_t value);

#endif
