/* One batch of a frame in flight, and what it waits for. Any thread may ask, without the lock. */
#ifndef WEFT_RUN_BATCH_H
#define WEFT_RUN_BATCH_H

#include "run/frame.h"

typedef struct frame_batch {
  frame *frame;   /* NULL for no batch at all */
  uint32_t index; /* in the plan; PLAN_NONE for the fills */
} frame_batch;

/* What keeps a batch on the host: a step's wait for an event, or else its transfer. */
typedef struct gate {
  const host_step *step; /* NULL if nothing does */
  const run_event *event;
  uint64_t value; /* that the event has to reach */
} gate;

/* The frame's batch that takes a channel's timeline to `value`, which must not lie past the frame's end. */
frame_batch batch_signalling(frame *frame, int channel, uint64_t value);

const host_steps *batch_host_steps(frame_batch batch);

/* The value that each timeline must reach before it starts, or 0. */
void batch_waits(frame_batch batch, uint64_t waits[CHANNEL_COUNT]);

gate batch_gate(frame_batch batch);

#endif
