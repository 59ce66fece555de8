#include "base/workers.h"

#include "base/clock.h"
#include "base/number.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

enum { MOST_THREADS = 32 };

struct workers {
  uv_mutex_t lock;
  uv_cond_t posted, idle;
  worker_job *first, **last;
  unsigned unfinished, thread_count, most_threads;
  bool closing;
  weft_level level, granted;
  uv_sem_t started;
  uv_thread_t threads[MOST_THREADS];
};

/* A job may be reused or freed from within its `work`, so it is taken off the list first. */
static void take_jobs(void *argument) {
  workers *pool = argument;
  uv_mutex_lock(&pool->lock);
  while (pool->first || !pool->closing) {
    worker_job *job = pool->first;
    if (!job) {
      uv_cond_wait(&pool->posted, &pool->lock);
      continue;
    }
    pool->first = job->next;
    if (!pool->first)
      pool->last = &pool->first;
    uv_mutex_unlock(&pool->lock);
    job->work(job);
    uv_mutex_lock(&pool->lock);
    if (!--pool->unfinished)
      uv_cond_broadcast(&pool->idle);
  }
  uv_mutex_unlock(&pool->lock);
}

/* A level cannot be asked about, only tried, so the first thread reports what it was granted. */
static void start_first(void *argument) {
  workers *pool = argument;
  pool->granted = priority_take(0, pool->level);
  uv_sem_post(&pool->started);
  take_jobs(pool);
}

static void start_another(void *argument) {
  priority_take(0, ((workers *)argument)->level);
  take_jobs(argument);
}

weft_level workers_level(const workers *pool) {
  return pool->granted;
}

static void add_thread(workers *pool) {
  pool->thread_count += uv_thread_create(&pool->threads[pool->thread_count],
                                         pool->thread_count ? start_another : start_first, pool) == 0;
}

workers *workers_create(weft_level level) {
  workers *pool = calloc(1, sizeof *pool);
  if (!pool || uv_mutex_init(&pool->lock) || uv_cond_init(&pool->posted) || uv_cond_init(&pool->idle) ||
      uv_sem_init(&pool->started, 0)) {
    free(pool);
    return NULL;
  }
  pool->last = &pool->first;
  pool->most_threads = MIN(uv_available_parallelism(), MOST_THREADS);
  pool->level = level;
  add_thread(pool);
  if (pool->thread_count) {
    uv_sem_wait(&pool->started);
    return pool;
  }
  workers_destroy(pool);
  return NULL;
}

/* If no more threads can be had, those that there are take the job in their turn. */
void workers_post(workers *pool, worker_job *job) {
  uv_mutex_lock(&pool->lock);
  job->next = NULL;
  *pool->last = job;
  pool->last = &job->next;
  if (++pool->unfinished > pool->thread_count && pool->thread_count < pool->most_threads)
    add_thread(pool);
  uv_cond_signal(&pool->posted);
  uv_mutex_unlock(&pool->lock);
}

unsigned workers_width(const workers *pool) {
  return pool->most_threads;
}

typedef struct shared_work {
  void (*work)(void *context, uint32_t index);
  void *context;
  uint32_t count;
  atomic_uint next;
  uv_sem_t done;
} shared_work;

typedef struct share {
  worker_job job;
  shared_work *shared;
} share;

/* Each thread takes the next index as it comes free, so uneven work is shared evenly. */
static void take_indices(worker_job *job) {
  shared_work *shared = ((share *)job)->shared;
  for (uint32_t index; (index = shared->next++) < shared->count;)
    shared->work(shared->context, index);
  uv_sem_post(&shared->done);
}

void workers_each(workers *pool, uint32_t count, void (*work)(void *context, uint32_t index), void *context) {
  shared_work shared = {.work = work, .context = context, .count = count};
  share shares[MOST_THREADS];
  uint32_t width = MIN(count, pool->most_threads);
  uv_sem_init(&shared.done, 0);
  for (uint32_t i = 0; i < width; i++) {
    shares[i] = (share){{.work = take_indices}, &shared};
    workers_post(pool, &shares[i].job);
  }
  while (width--)
    uv_sem_wait(&shared.done);
  uv_sem_destroy(&shared.done);
}

bool workers_await_idle(workers *pool, double seconds) {
  double deadline = clock_seconds() + seconds;
  uv_mutex_lock(&pool->lock);
  while (pool->unfinished && clock_wait_until(&pool->idle, &pool->lock, deadline))
    continue;
  bool idle = !pool->unfinished;
  uv_mutex_unlock(&pool->lock);
  return idle;
}

void workers_destroy(workers *pool) {
  if (!pool)
    return;
  uv_mutex_lock(&pool->lock);
  pool->closing = true;
  uv_cond_broadcast(&pool->posted);
  uv_mutex_unlock(&pool->lock);
  for (unsigned i = 0; i < pool->thread_count; i++)
    uv_thread_join(&pool->threads[i]);
  uv_sem_destroy(&pool->started);
  uv_cond_destroy(&pool->idle);
  uv_cond_destroy(&pool->posted);
  uv_mutex_destroy(&pool->lock);
  free(pool);
}
