/* What one frame in flight has to itself: its uniforms, its timer, and commands recorded for them. */
#ifndef WEFT_RUN_SLOT_H
#define WEFT_RUN_SLOT_H

#include "run/groundwork.h"
#include "run/values.h"
#include "store/kept.h"

typedef struct frame_slot {
  uint32_t number;
  gpu_resource *uniforms;       /* NULL if there are none */
  gpu_timer *timer;             /* NULL if nothing is timed */
  gpu_commands *commands[2];    /* by history parity; the second only if there is history */
  frame_resources resources[2]; /* that each of those works on */
  gpu_commands *held;           /* the overlays alone, if there are any */
  uint64_t loads;               /* of its edition, when the fixed values were last written */

  /* For each step. */
  bool *given; /* the host has written its upload */
  bool *skipped;
  bool *reported;     /* to the host */
  gpu_patch *patches; /* the submit thread's */
} frame_slot;

/* How one device records its commands. */
typedef struct recording_desc {
  weft_device *device;
  const gpu_lanes *lanes;
  workers *recorders;
  weft_trace *trace;
  uint32_t slot_count;
  bool timing; /* of every pass */
} recording_desc;

/* What the commands work on. */
typedef struct slot_sources {
  const groundwork *groundwork;
  const kept_set *kept;
  const value_layout *values;
} slot_sources;

/* Fills a zeroed slot, with lists in `arena`. Free it even on failure, once the GPU is through with it. */
weft_status slot_record(frame_slot *slot, uint32_t number, arena *arena, const recording_desc *desc,
                        const slot_sources *sources, weft_error *error);
void slot_free(frame_slot *slot);

#endif
