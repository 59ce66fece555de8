#include "run/frame_clock.h"

#include "base/clock.h"

#include <math.h>

struct frame_clock {
  double fps, refresh;
  clock_reading next;
  bool has_started;
  double interval; /* at which the pacer means to show frames */
  double slip;     /* by which the display has run ahead of `next` */
};

frame_clock *frame_clock_create(arena *arena, double fps, double refresh) {
  frame_clock *clock = ARENA_NEW(arena, frame_clock, 1);
  if (!clock)
    return NULL;
  clock->fps = fps;
  clock->refresh = refresh;
  frame_clock_set_rate(clock, (weft_rate){.fps = fps});
  return clock;
}

static bool is_paced(const frame_clock *clock) {
  return clock->refresh > 0;
}

clock_reading frame_clock_read(const frame_clock *clock) {
  return clock->next;
}

void frame_clock_seek(frame_clock *clock, int64_t index) {
  clock->next.index = index;
  clock->next.clock.time = (double)index / clock->fps;
}

/* Once frames have started, the interval is what the pacer reports with each. */
void frame_clock_set_rate(frame_clock *clock, weft_rate rate) {
  clock->next.rate = rate;
  if (clock->has_started)
    return;
  clock->interval = 1 / (is_paced(clock) && rate.fps > 0 ? rate.fps : clock->fps);
  clock->next.clock.delta = clock->interval;
}

/* The time goes on by the pacer's interval, and by whatever late frames have lost. */
static void advance_paced(frame_clock *clock) {
  clock->next.index++;
  clock->next.clock.delta = clock->interval + clock->slip;
  clock->next.clock.time += clock->next.clock.delta;
}

void frame_clock_advance(frame_clock *clock, bool held) {
  clock->has_started = true;
  clock->next.busy_since = clock_seconds();
  if (!held && is_paced(clock))
    advance_paced(clock);
  else if (!held)
    frame_clock_seek(clock, clock->next.index + 1);
  clock->slip = 0;
}

void frame_clock_note_sleep(frame_clock *clock, double seconds) {
  clock->next.busy_since += seconds;
}

/* The slip never takes back more than an interval, so the time does not run backwards. */
void frame_clock_follow(frame_clock *clock, weft_showing showing, bool timed) {
  if (showing.refreshes && (showing.missed || timed))
    clock->slip = fmax(clock->slip + showing.refreshes / clock->refresh - clock->interval, -showing.interval);
  clock->interval = showing.interval;
}
