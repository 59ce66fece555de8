/* One device's part of a frame, as the threads hand it on. The host prepares it, the submit thread sends its
 * batches, the watchers see them finish, and the host retires it. */
#ifndef WEFT_RUN_FRAME_H
#define WEFT_RUN_FRAME_H

#include "run/events.h"
#include "run/slot.h"

typedef struct edition edition;

/* The submit thread's, but for the first three, and the host's again once the frame has been shown. */
typedef struct frame_pace {
  weft_rate rate;
  gpu_resource *screen; /* to show, or NULL */
  double host_seconds;  /* that the host spent on it, waiting aside */
  double gpu_seconds;   /* from its release to its end */
  weft_showing showing;
} frame_pace;

typedef struct frame {
  /* These do not change while it is in flight. */
  uint64_t serial; /* from 1, among its device's frames */
  uint64_t number; /* from 1, among the run's, as events count */
  int64_t index;   /* as the user counts */
  weft_frame_desc desc;
  edition *edition; /* to which it holds a reference, and which keeps the next five alive */
  const plan_tables *tables;
  const event_bindings *events;
  frame_slot *slot;
  gpu_commands *commands;
  gpu_commands *fills;          /* of an edition's first frame */
  bool first;                   /* of its edition: the fills go before it, as the render channel's `base` */
  uint64_t base[CHANNEL_COUNT]; /* where each timeline stands before its first batch */
  uint64_t end[CHANNEL_COUNT];  /* and after its last */
  double submitted_at;

  /* The submit thread's. */
  double released_at;
  double cpu_seconds;
  frame_pace pace;

  /* Under the lock. */
  double ended_at;
  uint32_t reported; /* how many of the steps that notify, from the first, need no more looking at */
  uint32_t saved;    /* likewise, of the transfers */
} frame;

#endif
