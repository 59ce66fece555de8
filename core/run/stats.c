#include "run/stats.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many of the last frames the spreads cover. */
enum { WINDOW = 4096 };

struct stats {
  uint64_t frames, missed, uneven, allocations;
  double last_end;
  float frame_ms[WINDOW], cpu_ms[WINDOW];
};

stats *stats_create(arena *arena) {
  return ARENA_NEW(arena, stats, 1);
}

/* Frames overlap, so each is charged only from the end of the one before. A paced frame runs alone, but it
 * waits for its release first. */
void stats_count_frame(stats *stats, const frame_times *times) {
  size_t at = stats->frames++ % WINDOW;
  double start = fmax(times->submitted_at, stats->last_end);
  double end = fmax(times->ended_at, stats->last_end);
  stats->frame_ms[at] = (float)((times->paced ? times->gpu_seconds : end - start) * 1e3);
  stats->cpu_ms[at] = (float)(times->cpu_seconds * 1e3);
  stats->last_end = end;
}

void stats_count_showing(stats *stats, weft_showing showing) {
  stats->missed += showing.missed;
  stats->uneven += showing.uneven;
}

void stats_count_allocations(stats *stats, uint64_t count) {
  stats->allocations += count;
}

static int ascending(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static weft_spread spread_of(const float *window, uint64_t frames) {
  float sorted[WINDOW];
  size_t count = MIN(frames, WINDOW);
  if (!count)
    return (weft_spread){0};
  memcpy(sorted, window, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, ascending);
  return (weft_spread){.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                       .p99 = sorted[(count * 99 + 99) / 100 - 1]};
}

weft_stats stats_summarize(const stats *stats) {
  return (weft_stats){.frames = stats->frames,
                      .frame_ms = spread_of(stats->frame_ms, stats->frames),
                      .cpu_ms = spread_of(stats->cpu_ms, stats->frames),
                      .allocations = stats->allocations,
                      .missed = stats->missed,
                      .uneven = stats->uneven};
}
