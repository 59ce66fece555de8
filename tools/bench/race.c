#include "race.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static jmp_buf *escape;

void give_up(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("FAILED: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  if (!escape)
    exit(1);
  longjmp(*escape, 1);
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory)
    give_up("out of host memory");
  return memory;
}

static double milliseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double entrant_median(const entrant *runner, measure what) {
  double times[MAX_ROUNDS];
  memcpy(times, runner->times[what], sizeof times);
  return sort_for_median(times, runner->rounds);
}

/* Starts and ends with room for a frame. Returns the median time that a submission took. */
static double run_frames(const entrant *runner, uint32_t frames) {
  static double times[MAX_FRAMES];
  for (uint32_t i = 0; i < frames; i++) {
    double start = milliseconds(CLOCK_MONOTONIC);
    runner->contender->submit(runner->state);
    times[i] = milliseconds(CLOCK_MONOTONIC) - start;
    runner->contender->wait(runner->state);
  }
  return sort_for_median(times, frames);
}

/* The frame checked is one that ran with others in flight, so that a missing dependency can show. */
static void check_and_finish(const entrant *runner, const workload *work) {
  if (runner->contender->retired)
    pixels_check(work, runner->contender->retired(runner->state));
  runner->contender->finish(runner->state);
}

/* Before the work, so that a failure or a crash has a name beside it. */
static void announce(const entrant *runner) {
  fprintf(stderr, "  %-14s ", runner->contender->name);
}

typedef void stage(entrant *runner, const workload *work, uint32_t frames);

static void warm_up(entrant *runner, const workload *work, uint32_t frames) {
  announce(runner);
  double start = milliseconds(CLOCK_MONOTONIC);
  runner->state = runner->contender->open(work);
  runner->contender->wait(runner->state);
  run_frames(runner, frames);
  check_and_finish(runner, work);
  fprintf(stderr, "ready in %.1f s\n", (milliseconds(CLOCK_MONOTONIC) - start) / 1e3);
}

/* The clock runs from one frame's end to a later one's, so filling and draining the pipeline are left out. */
static void time_round(entrant *runner, const workload *work, uint32_t frames) {
  announce(runner);
  runner->contender->wait(runner->state);
  run_frames(runner, 2 * FRAMES_IN_FLIGHT);
  double wall = milliseconds(CLOCK_MONOTONIC), cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
  double submit = run_frames(runner, frames);
  wall = (milliseconds(CLOCK_MONOTONIC) - wall) / frames;
  cpu = (milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / frames;
  check_and_finish(runner, work);
  if (runner->contender->own_cpu_ms)
    submit = fmax(submit, runner->contender->own_cpu_ms(runner->state));
  runner->times[MEASURE_FRAME][runner->rounds] = wall;
  runner->times[MEASURE_SUBMIT][runner->rounds] = submit;
  runner->times[MEASURE_PROCESS][runner->rounds++] = cpu;
  fprintf(stderr, "frame %.3f ms, submit %.3f ms, process CPU %.3f ms\n", wall, submit, cpu);
}

static void shut_down(entrant *runner, const workload *work, uint32_t frames) {
  (void)work, (void)frames;
  runner->contender->close(runner->state);
}

static void attempt(stage *step, entrant *runner, const workload *work, uint32_t frames) {
  if (runner->failed)
    return;
  jmp_buf here;
  escape = &here;
  if (setjmp(here) == 0)
    step(runner, work, frames);
  else
    runner->failed = true;
  escape = NULL;
}

void race(entrant *entrants, size_t count, const workload *work, uint32_t rounds, uint32_t frames) {
  for (size_t i = 0; i < count; i++)
    attempt(warm_up, &entrants[i], work, 3 * FRAMES_IN_FLIGHT);
  for (uint32_t round = 0; round < rounds; round++)
    for (size_t i = 0; i < count; i++)
      attempt(time_round, &entrants[i], work, frames);
}

void race_close(entrant *entrants, size_t count) {
  for (size_t i = 0; i < count; i++)
    attempt(shut_down, &entrants[i], NULL, 0);
}
