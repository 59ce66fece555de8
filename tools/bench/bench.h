/* What the benchmarks ask of a contender. Everything runs on one thread.
 *
 * Each frame uploads an image from mapped memory, runs a chain of compute passes that each read the image
 * before, and downloads the last. Stream does it with a huge image, and Overhead with a long chain. */
#ifndef WEFT_BENCH_H
#define WEFT_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FRAMES_IN_FLIGHT = 3,
  GROUP_SIZE = 16, /* the shaders' local size, each way */
  PATIENCE_SECONDS = 30,
};

typedef struct shader {
  const char *glsl;
  const uint32_t *spirv;
  size_t spirv_bytes;
} shader;

extern const shader stream_shader, overhead_shader;

typedef struct workload {
  const shader *shader;
  bool halves;        /* rgba16f, else rgba32f */
  double scale, bias; /* what the shader does to each value */
  uint32_t width, height, passes;
  const struct gpu *gpu;
} workload;

static inline size_t image_bytes(const workload *work) {
  return (size_t)work->width * work->height * (work->halves ? 8 : 16);
}

static inline uint32_t group_count(uint32_t pixels) {
  return (pixels + GROUP_SIZE - 1) / GROUP_SIZE;
}

/* A downloaded image, and the seed that its input was filled from. */
typedef struct result {
  const void *pixels;
  uint32_t seed;
} result;

/* Any of these may call give_up. */
typedef struct contender {
  const char *name, *description;
  void *(*open)(const workload *work); /* `work` outlives the state that this returns */
  void (*wait)(void *state);           /* until fewer than FRAMES_IN_FLIGHT frames are unfinished */
  void (*submit)(void *state);         /* follows a wait */
  void (*finish)(void *state);
  void (*close)(void *state);
  result (*retired)(void *state);    /* the frame that the last wait made room from; NULL if uncheckable */
  double (*own_cpu_ms)(void *state); /* optional: its own figure, counting work that it hands to threads */
} contender;

extern const contender hand_replayed, hand_recorded, hand_three_queues;
extern const contender placebo_one_queue, placebo_two_queues, weft_contender;

/* Takes the running contender out of the race, leaking what it holds: its device may be in any state. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or gives up. */
void *allocate(size_t bytes);

/* Writes a random image, reading none of `pixels`. */
void pixels_fill(const workload *work, void *pixels, uint32_t seed);

/* Gives up unless every value is what the formula makes of that seed's image, however the GPU rounds. */
void pixels_check(const workload *work, result frame);

#endif
