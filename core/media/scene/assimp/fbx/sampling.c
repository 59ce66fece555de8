#include "media/scene/assimp/fbx/sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HIGHEST_RATE = 120, MOST_FRAMES = 20000, MOST_HALVINGS = 5 };

/* Of all that a signal's numbers span; a rotation's counts as 1. */
#define TOLERANCE 2e-4F

typedef LIST(double) time_list;

typedef struct sampler {
  const fbx_signal *signal;
  double start;
  bool is_rotation;
  float tolerance;
  LIST(float) times, values;
  float *scratch; /* a value for each halving, and one more */
} sampler;

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_time(time_list *times, const fbx_take *take, double time) {
  if (time > take->start && time < take->stop)
    *MODEL_ADD(*times) = time;
}

/* A jump gets a key close before it and one close after. */
static void add_key_times(time_list *times, const fbx_take *take, const fbx_curve *curve) {
  for (const fbx_key *key = curve->keys; key < curve->keys + curve->count; key++) {
    add_time(times, take, key->time);
    if (key + 1 == curve->keys + curve->count || (key->span != FBX_HOLD && key->span != FBX_JUMP_AT_ONCE))
      continue;
    double jump = key->span == FBX_HOLD ? key[1].time - FBX_JUMP_MARGIN : key->time + FBX_JUMP_MARGIN;
    add_time(times, take, jump - FBX_JUMP_MARGIN / 2);
    add_time(times, take, jump + FBX_JUMP_MARGIN / 2);
  }
}

/* Keys that are further apart than frames get some between, since whole turns may lie hidden there. */
static time_list first_times(const fbx_take *take, const fbx_curve_list *curves) {
  time_list keys = {0}, times = {0};
  *MODEL_ADD(times) = take->start;
  if (!curves->count)
    return times;
  *MODEL_ADD(keys) = take->stop;
  for (uint32_t i = 0; i < curves->count; i++)
    add_key_times(&keys, take, curves->items[i]);
  qsort(keys.items, keys.count, sizeof *keys.items, compare_times);
  double rate =
      fmin(fmin(take->file->frames_per_second, HIGHEST_RATE), MOST_FRAMES / (take->stop - take->start));
  for (uint32_t i = 0; i < keys.count; i++) {
    double last = times.items[times.count - 1], gap = keys.items[i] - last;
    int steps = gap > 0 ? (int)fmax(round(gap * rate), 1) : 0;
    for (int step = steps - 1; step >= 0; step--)
      *MODEL_ADD(times) = keys.items[i] - gap * step / steps;
  }
  free(keys.items);
  return times;
}

static bool are_near(const float *a, const float *b, size_t width, float tolerance) {
  for (size_t i = 0; i < width; i++)
    if (!(fabsf(a[i] - b[i]) <= tolerance))
      return false;
  return true;
}

/* A rotation gets the sign that is nearer to the one before it. */
static void evaluate(const sampler *work, double time, const float *before, float *value) {
  work->signal->evaluate(work->signal->context, time, value);
  for (uint32_t i = 0; i < work->signal->width; i++)
    if (!isfinite(value[i]))
      refuse("bad-file", "an animation gives a %s that is not finite", work->signal->path);
  if (work->is_rotation &&
      before[0] * value[0] + before[1] * value[1] + before[2] * value[2] + before[3] * value[3] < 0)
    for (int i = 0; i < 4; i++)
      value[i] = -value[i];
}

/* Of a run of equal values, only the ends are kept. Times must rise, even where floats cannot tell them
 * apart. */
static void add_key(sampler *work, double time, const float *value) {
  size_t width = work->signal->width, count = work->times.count;
  float rounded = (float)(time - work->start);
  bool is_flat = count > 1 && are_near(value, &work->values.items[(count - 1) * width], width, 0) &&
                 are_near(value, &work->values.items[(count - 2) * width], width, 0);
  if (is_flat) {
    work->times.count--;
    work->values.count -= (uint32_t)width;
  }
  if (work->times.count)
    rounded = fmaxf(rounded, nextafterf(work->times.items[work->times.count - 1], INFINITY));
  *MODEL_ADD(work->times) = rounded;
  for (size_t i = 0; i < width; i++)
    *MODEL_ADD(work->values) = value[i];
}

static bool strays(const sampler *work, double from, double to, const float *first, const float *last,
                   float share) {
  float *value = work->scratch, length = 0;
  evaluate(work, from + (to - from) * share, first, value);
  for (int i = 0; work->is_rotation && i < 4; i++)
    length = hypotf(length, first[i] + (last[i] - first[i]) * share);
  for (uint32_t i = 0; i < work->signal->width; i++)
    if (fabsf((first[i] + (last[i] - first[i]) * share) / (work->is_rotation ? length : 1) - value[i]) >
        work->tolerance)
      return true;
  return false;
}

/* Adds the keys after `from`, up to and with `to`. */
static void refine(sampler *work, double from, double to, const float *first, const float *last,
                   size_t halvings) {
  if (halvings == MOST_HALVINGS || to - from < 2 * FBX_JUMP_MARGIN ||
      !(strays(work, from, to, first, last, 0.3F) || strays(work, from, to, first, last, 0.7F))) {
    add_key(work, to, last);
    return;
  }
  float *middle = &work->scratch[(halvings + 1) * work->signal->width];
  evaluate(work, (from + to) / 2, first, middle);
  refine(work, from, (from + to) / 2, first, middle, halvings + 1);
  refine(work, (from + to) / 2, to, middle, last, halvings + 1);
}

/* The furthest that any number gets from another value's. */
static float reach_from(const float *origin, const float *values, size_t count, size_t width) {
  float reach = 0;
  for (size_t i = 0; i < count; i++)
    reach = fmaxf(reach, fabsf(values[i] - origin[i % width]));
  return reach;
}

void fbx_sample(model_animation *animation, const fbx_take *take, const fbx_signal *signal) {
  size_t width = signal->width;
  sampler work = {.signal = signal,
                  .start = take->start,
                  .is_rotation = !strcmp(signal->path, "rotation"),
                  .scratch = MODEL_NEW(float, (MOST_HALVINGS + 1) * width)};
  time_list times = first_times(take, &signal->curves);
  float *values = MODEL_NEW(float, times.count *width);
  for (size_t i = 0; i < times.count; i++)
    evaluate(&work, times.items[i], i ? &values[(i - 1) * width] : signal->rest, &values[i * width]);
  float noise = 1e-6F * reach_from(work.scratch, values, width, width);
  work.tolerance =
      TOLERANCE * (work.is_rotation ? 1 : reach_from(values, values, times.count * width, width)) + noise;
  add_key(&work, take->start, values);
  for (size_t i = 1; i < times.count; i++)
    refine(&work, times.items[i - 1], times.items[i], &values[(i - 1) * width], &values[i * width], 0);
  if (reach_from(signal->rest, work.values.items, work.values.count, width) > noise)
    *MODEL_ADD(animation->channels) = (model_channel){.node = signal->node,
                                                      .path = signal->path,
                                                      .interpolation = "linear",
                                                      .key_count = work.times.count,
                                                      .value_count = work.values.count,
                                                      .times = work.times.items,
                                                      .values = work.values.items};
  free(times.items);
  free(values);
  free(work.scratch);
}
