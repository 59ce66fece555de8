/* Timing contenders in turn. One that fails drops out, and the rest go on. */
#ifndef WEFT_BENCH_RACE_H
#define WEFT_BENCH_RACE_H

#include "bench.h"

enum { MAX_ROUNDS = 99, MAX_FRAMES = 10000 };

/* Each is in milliseconds a frame. */
typedef enum measure {
  MEASURE_FRAME,   /* wall time, with the pipeline full */
  MEASURE_SUBMIT,  /* spent preparing and submitting */
  MEASURE_PROCESS, /* CPU time of all threads, the drivers' too */
  MEASURE_COUNT
} measure;

typedef struct entrant {
  const contender *contender;
  void *state;
  bool failed;
  uint32_t rounds;
  double times[MEASURE_COUNT][MAX_ROUNDS];
} entrant;

/* Opens and warms up each entrant, and times the rounds. Progress goes to standard error. */
void race(entrant *entrants, size_t count, const workload *work, uint32_t rounds, uint32_t frames);
void race_close(entrant *entrants, size_t count);

/* Over the rounds, of which there must be one. */
double entrant_median(const entrant *runner, measure what);

#endif
