#include "media/bands.h"

#include "base/number.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

enum { MOST_THREADS = 64, BAND_BYTES = 256 << 10 };

static atomic_uint calls_under_way;

typedef struct crew {
  const bands_desc *desc;
  uint32_t count;
  atomic_uint next;
  uint32_t cores, helper_count; /* the caller's alone, as `helpers` is */
  uv_thread_t helpers[MOST_THREADS];
  uv_mutex_t lock; /* for the rest */
  uv_cond_t turned;
  uint32_t turns[BANDS_MOST_STEPS]; /* the band that each step in order waits for */
  uint32_t failed;                  /* the topmost band that has; `count` if none */
  weft_error failure;
} crew;

static uint32_t share_of(uint32_t cores, uint32_t calls) {
  return MIN((cores + calls - 1) / calls, MOST_THREADS);
}

uint32_t bands_threads(void) {
  return share_of(uv_available_parallelism(), calls_under_way + 1);
}

uint32_t bands_rows(size_t row_bytes) {
  return (uint32_t)MAX(BAND_BYTES / MAX(row_bytes, 1), 1);
}

/* False if the turn will never come, since a band above has failed. */
static bool await_turn(crew *crew, size_t step, uint32_t index) {
  uv_mutex_lock(&crew->lock);
  while (crew->turns[step] != index && index < crew->failed)
    uv_cond_wait(&crew->turned, &crew->lock);
  bool has_come = index < crew->failed;
  uv_mutex_unlock(&crew->lock);
  return has_come;
}

static void pass_turn(crew *crew, size_t step) {
  uv_mutex_lock(&crew->lock);
  crew->turns[step]++;
  uv_mutex_unlock(&crew->lock);
  uv_cond_broadcast(&crew->turned);
}

static void note_failure(crew *crew, const band *band) {
  crew->next = crew->count;
  uv_mutex_lock(&crew->lock);
  if (band->index < crew->failed) {
    crew->failed = band->index;
    crew->failure = *band->error;
  }
  uv_mutex_unlock(&crew->lock);
  uv_cond_broadcast(&crew->turned);
}

static void take_steps(crew *crew, const band *band) {
  const band_step *steps = crew->desc->steps;
  for (size_t i = 0; i < BANDS_MOST_STEPS && steps[i].work; i++) {
    if (steps[i].in_order && !await_turn(crew, i, band->index))
      return;
    if (steps[i].work(crew->desc->context, band) != WEFT_OK) {
      note_failure(crew, band);
      return;
    }
    if (steps[i].in_order)
      pass_turn(crew, i);
  }
}

/* False if none is left. */
static bool take_band(crew *crew, void *scratch) {
  const bands_desc *desc = crew->desc;
  weft_error error;
  band band = {.index = crew->next++, .scratch = scratch, .error = &error};
  if (band.index >= crew->count)
    return false;
  band.top = band.index * desc->band_rows;
  band.rows = MIN(desc->band_rows, desc->height - band.top);
  band.is_last = band.index + 1 == crew->count;
  take_steps(crew, &band);
  return true;
}

static void help(void *argument) {
  crew *crew = argument;
  void *scratch = malloc(MAX(crew->desc->scratch_bytes, 1));
  while (scratch && take_band(crew, scratch))
    continue;
  free(scratch);
}

/* A call's share grows as others end. If no more threads can be had, those that there are do the work. */
static void add_helpers(crew *crew) {
  uint32_t wanted = share_of(crew->cores, calls_under_way);
  if (crew->desc->most_threads)
    wanted = MIN(wanted, crew->desc->most_threads);
  while (crew->helper_count + 1 < MIN(wanted, crew->count) && crew->next + 1 < crew->count &&
         uv_thread_create(&crew->helpers[crew->helper_count], help, crew) == 0)
    crew->helper_count++;
}

static void lead(crew *crew, void *scratch) {
  calls_under_way++;
  do
    add_helpers(crew);
  while (take_band(crew, scratch));
  calls_under_way--;
  for (uint32_t i = 0; i < crew->helper_count; i++)
    uv_thread_join(&crew->helpers[i]);
}

weft_status bands_run(const bands_desc *desc, weft_error *error) {
  uint32_t count = (uint32_t)(round_up(desc->height, desc->band_rows) / desc->band_rows);
  crew crew = {.desc = desc, .count = count, .failed = count};
  crew.cores = count > 1 ? uv_available_parallelism() : 1;
  void *scratch = malloc(MAX(desc->scratch_bytes, 1));
  if (!scratch || uv_mutex_init(&crew.lock) || uv_cond_init(&crew.turned)) {
    free(scratch);
    return fail_memory(error);
  }
  lead(&crew, scratch);
  uv_cond_destroy(&crew.turned);
  uv_mutex_destroy(&crew.lock);
  free(scratch);
  return crew.failed < count ? error_copy(error, &crew.failure) : WEFT_OK;
}
