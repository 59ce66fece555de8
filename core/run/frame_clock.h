/* The index and the time of the next frame. Only the host's thread uses it. */
#ifndef WEFT_RUN_FRAME_CLOCK_H
#define WEFT_RUN_FRAME_CLOCK_H

#include "base/arena.h"
#include "weft/run.h"

typedef struct frame_clock frame_clock;

typedef struct clock_reading {
  int64_t index;
  weft_clock clock;
  weft_rate rate;
  double
      busy_since; /* when the host submitted the last frame, moved on by the time that it has slept since */
} clock_reading;

/* `refresh` is 0 unless frames are paced. NULL if memory ran out. */
frame_clock *frame_clock_create(arena *arena, double fps, double refresh);

clock_reading frame_clock_read(const frame_clock *clock);
void frame_clock_seek(frame_clock *clock, int64_t index);
void frame_clock_set_rate(frame_clock *clock, weft_rate rate);

/* A frame has been submitted. One that is `held` leaves the index and the time as they are. */
void frame_clock_advance(frame_clock *clock, bool held);

void frame_clock_note_sleep(frame_clock *clock, double seconds);

/* A paced frame has been shown, which the host had or had not `timed` itself. */
void frame_clock_follow(frame_clock *clock, weft_showing showing, bool timed);

#endif
