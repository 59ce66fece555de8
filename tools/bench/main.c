/* weft-bench: the benchmarks, their options and their report. */
#include "device.h"
#include "race.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONTENDERS = 4, TARGETS = 2 };

/* Weft's figure over a rival's, and the most that it should be. */
typedef struct target {
  const contender *rival;
  measure what;
  double limit;
} target;

typedef struct benchmark {
  const char *name;
  workload work;
  uint32_t frames, max_passes; /* past max_passes the values leave the format's range */
  const contender *contenders[MAX_CONTENDERS];
  target targets[TARGETS];
} benchmark;

static const benchmark benchmarks[] = {
    {.name = "stream",
     .work = {&stream_shader, .halves = true, .scale = 1.01, .bias = 0.01, 7680, 4320, .passes = 10},
     .frames = 24,
     .max_passes = 500,
     .contenders = {&hand_replayed, &hand_three_queues, &placebo_two_queues, &weft_contender},
     .targets = {{&placebo_two_queues, MEASURE_FRAME, 1}, {&hand_three_queues, MEASURE_FRAME, 1.05}}},
    {.name = "overhead",
     .work = {&overhead_shader, .scale = 1, .bias = 1, 32, 32, .passes = 1000},
     .frames = 50,
     .max_passes = 100000,
     .contenders = {&hand_replayed, &hand_recorded, &placebo_one_queue, &weft_contender},
     .targets = {{&placebo_one_queue, MEASURE_SUBMIT, 1.0 / 50}, {&hand_replayed, MEASURE_FRAME, 1.05}}},
};

static const char *const measure_names[MEASURE_COUNT] = {"frame", "submit", "process CPU"};

typedef struct options {
  benchmark bench;
  uint32_t rounds;
  int device; /* -1 for the best */
  const char *only;
} options;

static _Noreturn void usage(int status) {
  fputs("usage: weft-bench stream|overhead [--size WxH] [--passes N] [--frames N] [--rounds N]\n"
        "                  [--only NAME[,NAME...]] [--device N]\n"
        "The names are hand, hand-3 (stream), hand-recorded (overhead), libplacebo and weft.\n",
        status ? stderr : stdout);
  exit(status);
}

/* `after` is the character that must follow the number. */
static uint32_t number(const char *text, char after, long low, long high) {
  char *end;
  long value = strtol(text, &end, 10);
  if (end == text || *end != after || value < low || value > high) {
    fprintf(stderr, "weft-bench: bad value \"%s\"; numbers here run from %ld to %ld\n", text, low, high);
    usage(2);
  }
  return (uint32_t)value;
}

static void take_option(options *chosen, int option, const char *value) {
  workload *work = &chosen->bench.work;
  if (option == 's') {
    work->width = number(value, 'x', 1, 16384);
    work->height = number(strchr(value, 'x') + 1, '\0', 1, 16384);
  } else if (option == 'p') {
    work->passes = number(value, '\0', 1, chosen->bench.max_passes);
  } else if (option == 'f') {
    chosen->bench.frames = number(value, '\0', 1, MAX_FRAMES);
  } else if (option == 'r') {
    chosen->rounds = number(value, '\0', 1, MAX_ROUNDS);
  } else if (option == 'd') {
    chosen->device = (int)number(value, '\0', 0, MAX_GPUS - 1);
  } else if (option == 'o') {
    chosen->only = value;
  } else {
    usage(option == 'h' ? 0 : 2);
  }
}

static options parse_options(int count, char **arguments) {
  static const struct option known[] = {
      {"size", required_argument, NULL, 's'},   {"passes", required_argument, NULL, 'p'},
      {"frames", required_argument, NULL, 'f'}, {"rounds", required_argument, NULL, 'r'},
      {"only", required_argument, NULL, 'o'},   {"device", required_argument, NULL, 'd'},
      {"help", no_argument, NULL, 'h'},         {0}};
  options chosen = {.rounds = 5, .device = -1};
  for (size_t i = 0; count > 1 && i < sizeof benchmarks / sizeof *benchmarks; i++)
    if (strcmp(arguments[1], benchmarks[i].name) == 0)
      chosen.bench = benchmarks[i];
  if (!chosen.bench.name)
    usage(count > 1 && strcmp(arguments[1], "--help") == 0 ? 0 : 2);
  optind = 2;
  for (int option; (option = getopt_long(count, arguments, "", known, NULL)) != -1;)
    take_option(&chosen, option, optarg);
  if (optind < count)
    usage(2);
  return chosen;
}

static bool is_listed(const char *list, const char *name) {
  for (size_t length; *list; list += length + (list[length] == ',')) {
    length = strcspn(list, ",");
    if (length == strlen(name) && strncmp(list, name, length) == 0)
      return true;
  }
  return false;
}

static void report_entrant(const entrant *runner) {
  printf("%-14s", runner->contender->name);
  for (measure what = 0; what < MEASURE_COUNT; what++)
    if (runner->failed)
      printf(" %12s", "-");
    else
      printf(" %12.3f", entrant_median(runner, what));
  const char *output = runner->contender->retired ? "checked" : "uncheckable";
  printf("  %-12s %s\n", runner->failed ? "FAILED" : output, runner->contender->description);
}

static const entrant *finisher(const entrant *entrants, size_t count, const contender *wanted) {
  for (size_t i = 0; i < count; i++)
    if (entrants[i].contender == wanted && !entrants[i].failed)
      return &entrants[i];
  return NULL;
}

static void report(const options *chosen, const entrant *entrants, size_t count) {
  const benchmark *bench = &chosen->bench;
  printf("\n%s on %s: %ux%u, %u passes; medians of %u rounds of %u frames\n", bench->name,
         bench->work.gpu->name, bench->work.width, bench->work.height, bench->work.passes, chosen->rounds,
         bench->frames);
  printf("%-14s %12s %12s %12s  output\n", "ms a frame", measure_names[0], measure_names[1],
         measure_names[2]);
  for (size_t i = 0; i < count; i++)
    report_entrant(&entrants[i]);
  const entrant *weft = finisher(entrants, count, &weft_contender);
  for (const target *goal = bench->targets; weft && goal < bench->targets + TARGETS; goal++) {
    const entrant *rival = finisher(entrants, count, goal->rival);
    if (!rival)
      continue;
    double ratio = entrant_median(weft, goal->what) / entrant_median(rival, goal->what);
    printf("weft / %s, %s time: %.4f (target at most %g: %s)\n", goal->rival->name, measure_names[goal->what],
           ratio, goal->limit, ratio <= goal->limit ? "met" : "missed");
  }
  fflush(stdout);
}

int main(int argument_count, char **arguments) {
  options chosen = parse_options(argument_count, arguments);
  static entrant entrants[MAX_CONTENDERS];
  size_t count = 0;
  for (size_t i = 0; i < MAX_CONTENDERS; i++)
    if (!chosen.only || is_listed(chosen.only, chosen.bench.contenders[i]->name))
      entrants[count++].contender = chosen.bench.contenders[i];
  if (count == 0)
    usage(2);
  gpu found = gpu_find(chosen.device);
  chosen.bench.work.gpu = &found;
  fprintf(stderr, "%s on device %u, %s\n", chosen.bench.name, found.index, found.name);
  race(entrants, count, &chosen.bench.work, chosen.rounds, chosen.bench.frames);
  report(&chosen, entrants, count);
  race_close(entrants, count);
  for (size_t i = 0; i < count; i++)
    if (entrants[i].failed)
      return 1;
  vkDestroyInstance(found.instance, NULL);
  return 0;
}
