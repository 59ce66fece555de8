#include "io/loader.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/priority.h"
#include <stdlib.h>

/* A disk needs many reads in flight, whatever the number of cores. Some threads are kept for the highest
 * rank. */
enum { MOST_THREADS = 32, KEPT_FREE = 2, RANKS = 3 };

/* After an urgent read the lower ranks stay at one read each for this long, so that the next finds the disk
 * free. */
#define SHADOW_SECONDS 0.05

/* A job's `span` while it is in the waiting list. */
#define NOT_READY UINT32_MAX

typedef struct job_list {
  load_job *first, *last;
} job_list;

typedef struct rank {
  job_list ready;
  uint32_t reading;
  double active_at;
} rank;

struct weft_loader {
  atomic_uint references;
  weft_level level;
  uv_mutex_t lock;
  uv_cond_t has_work, has_ended;
  rank ranks[RANKS];
  job_list waiting; /* held, or behind another on a serial queue; in the order started */
  uint32_t jobs, idle, waking, thread_count;
  bool halted, closing;
  request_router *router;
  uv_thread_t threads[MOST_THREADS];
};

struct weft_queue {
  atomic_uint references;
  weft_loader *loader;
  rank *rank;
  bool serial;
  uint32_t running, waiting; /* jobs */
};

static void append(job_list *list, load_job *job) {
  job->next = NULL;
  job->previous = list->last;
  *(list->last ? &list->last->next : &list->first) = job;
  list->last = job;
}

static void unlist(job_list *list, load_job *job) {
  *(job->previous ? &job->previous->next : &list->first) = job->next;
  *(job->next ? &job->next->previous : &list->last) = job->previous;
}

/* The rank that the next free thread should read for, or NULL. One that has work and no read under way comes
 * first, so that none starves. After that only the highest with work may have more. */
static rank *choose_rank(weft_loader *loader) {
  uint32_t reading = 0;
  for (rank *each = loader->ranks; each < loader->ranks + RANKS; each++) {
    if (each->ready.first && !each->reading)
      return each;
    reading += each->reading;
  }
  for (rank *each = loader->ranks; each < loader->ranks + RANKS; each++) {
    if (each->ready.first)
      return each == loader->ranks || reading + KEPT_FREE < MOST_THREADS ? each : NULL;
    if (each->reading || clock_seconds() - each->active_at < SHADOW_SECONDS)
      break;
  }
  return NULL;
}

static void serve(void *argument);

/* Each thread that takes a piece wakes the next, so one at a time is enough. */
static void wake_one(weft_loader *loader) {
  if (loader->waking || !choose_rank(loader))
    return;
  if (loader->idle) {
    loader->waking = 1;
    uv_cond_signal(&loader->has_work);
  } else if (loader->thread_count < MOST_THREADS && !loader->halted) {
    loader->waking = uv_thread_create(&loader->threads[loader->thread_count], serve, loader) == 0;
    loader->thread_count += loader->waking;
  }
}

static void make_ready(weft_loader *loader, load_job *job) {
  unlist(&loader->waiting, job);
  job->queue->waiting--;
  job->queue->running++;
  job->listed = true;
  job->span = 0;
  append(&job->queue->rank->ready, job);
  wake_one(loader);
}

static bool is_waiting(const load_job *job) {
  return job->queue && job->span == NOT_READY;
}

/* Makes `job` ready unless it is held. A serial queue takes its oldest job instead, if none is running. */
static void advance(weft_queue *queue, load_job *job) {
  if (queue->serial) {
    job = queue->running || !queue->waiting ? NULL : queue->loader->waiting.first;
    while (job && job->queue != queue)
      job = job->next;
  }
  if (job && !job->held)
    make_ready(queue->loader, job);
}

static void end_job(weft_loader *loader, load_job *job) {
  weft_queue *queue = job->queue;
  weft_batch_status status = job->status ? job->status : WEFT_BATCH_COMPLETE;
  job->queue = NULL;
  uv_mutex_unlock(&loader->lock);
  job->on_end(job, status, &job->error);
  uv_mutex_lock(&loader->lock);
  queue->running--;
  advance(queue, NULL);
  loader->jobs--;
  uv_cond_broadcast(&loader->has_ended);
}

/* Of no bytes if the job has none left. */
static load_span take_piece(rank *rank, load_job *job) {
  load_span piece = {0};
  if (!job->status && job->span < job->span_count) {
    piece = job->spans[job->span];
    uint64_t left = piece.bytes - job->taken;
    piece.offset += job->taken;
    piece.to = (char *)piece.to + job->taken;
    piece.bytes = MIN(left, source_piece(piece.source, piece.offset));
    job->taken = piece.bytes == left ? 0 : job->taken + piece.bytes;
    job->span += piece.bytes == left;
  }
  if (job->status || job->span == job->span_count) {
    unlist(&rank->ready, job);
    job->listed = false;
  }
  return piece;
}

static void read_piece(weft_loader *loader, rank *rank, read_room *room) {
  load_job *job = rank->ready.first;
  load_span piece = take_piece(rank, job);
  weft_error error;
  job->reading++;
  rank->reading++;
  wake_one(loader);
  uv_mutex_unlock(&loader->lock);
  bool failed = piece.bytes && source_read(piece.source, piece.offset, piece.bytes, piece.to, room, &error);
  uv_mutex_lock(&loader->lock);
  rank->reading--;
  rank->active_at = clock_seconds();
  if (failed && !job->status) {
    job->status = WEFT_BATCH_FAILED;
    job->error = error;
  }
  if (!--job->reading && !job->listed) {
    job->status = loader->halted && !job->status ? WEFT_BATCH_CANCELLED : job->status;
    wake_one(loader);
    end_job(loader, job);
  }
}

static void serve(void *argument) {
  weft_loader *loader = argument;
  read_room room = {0};
  priority_take(0, loader->level);
  uv_mutex_lock(&loader->lock);
  loader->waking = 0;
  while (!loader->closing) {
    rank *rank = choose_rank(loader);
    if (rank) {
      read_piece(loader, rank, &room);
      continue;
    }
    loader->idle++;
    uv_cond_wait(&loader->has_work, &loader->lock);
    loader->idle--;
    loader->waking = 0;
  }
  uv_mutex_unlock(&loader->lock);
  free(room.data);
}

/* A loader's thread ends even a cancelled job, so that `on_end` never runs under a caller's lock. */
static void cancel(weft_loader *loader, load_job *job) {
  if (job->queue && !job->status)
    job->status = WEFT_BATCH_CANCELLED;
  if (is_waiting(job)) {
    make_ready(loader, job);
  } else if (job->queue && job->listed && job->previous) {
    /* To the front, so that it ends without waiting for those before it. */
    job_list *ready = &job->queue->rank->ready;
    unlist(ready, job);
    job->previous = NULL;
    job->next = ready->first;
    ready->first = job->next->previous = job;
  }
}

void load_start(weft_queue *queue, load_job *job) {
  weft_loader *loader = queue->loader;
  uv_mutex_lock(&loader->lock);
  job->queue = queue;
  job->span = NOT_READY;
  job->taken = 0;
  job->status = WEFT_BATCH_PENDING;
  loader->jobs++;
  queue->waiting++;
  append(&loader->waiting, job);
  if (loader->halted)
    cancel(loader, job);
  else
    advance(queue, job);
  uv_mutex_unlock(&loader->lock);
}

void load_release(weft_loader *loader, load_job *job) {
  uv_mutex_lock(&loader->lock);
  job->held = false;
  if (is_waiting(job))
    advance(job->queue, job);
  uv_mutex_unlock(&loader->lock);
}

void load_cancel(weft_loader *loader, load_job *job) {
  uv_mutex_lock(&loader->lock);
  cancel(loader, job);
  uv_mutex_unlock(&loader->lock);
}

void loader_route(weft_loader *loader, request_router *router) {
  loader->router = router;
}

request_router *loader_router(const weft_loader *loader) {
  return loader->router;
}

void loader_halt(weft_loader *loader) {
  uv_mutex_lock(&loader->lock);
  loader->halted = true;
  while (loader->waiting.first)
    cancel(loader, loader->waiting.first);
  for (rank *each = loader->ranks; each < loader->ranks + RANKS; each++)
    for (load_job *job = each->ready.first; job; job = job->next)
      job->status = job->status ? job->status : WEFT_BATCH_CANCELLED;
  uv_mutex_unlock(&loader->lock);
}

bool loader_is_halted(const weft_loader *loader) {
  return loader->halted;
}

bool loader_await_idle(weft_loader *loader, double seconds) {
  double deadline = clock_seconds() + seconds;
  uv_mutex_lock(&loader->lock);
  while (loader->jobs && clock_wait_until(&loader->has_ended, &loader->lock, deadline))
    continue;
  bool idle = !loader->jobs;
  uv_mutex_unlock(&loader->lock);
  return idle;
}

weft_status weft_loader_create(weft_level level, weft_loader **loader, weft_error *error) {
  weft_loader *made = *loader = calloc(1, sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (weft_loader){.references = 1, .level = level, .thread_count = 1};
  uv_mutex_init(&made->lock);
  uv_cond_init(&made->has_work);
  uv_cond_init(&made->has_ended);
  if (uv_thread_create(made->threads, serve, made) == 0)
    return WEFT_OK;
  made->thread_count = 0;
  weft_loader_destroy(made);
  *loader = NULL;
  return fail(error, WEFT_LIMIT, NOWHERE, "the system has no threads to spare for loading");
}

void weft_loader_destroy(weft_loader *loader) {
  if (!loader || --loader->references)
    return;
  uv_mutex_lock(&loader->lock);
  loader->closing = true;
  uv_cond_broadcast(&loader->has_work);
  uv_mutex_unlock(&loader->lock);
  for (uint32_t i = 0; i < loader->thread_count; i++)
    uv_thread_join(&loader->threads[i]);
  uv_cond_destroy(&loader->has_ended);
  uv_cond_destroy(&loader->has_work);
  uv_mutex_destroy(&loader->lock);
  free(loader);
}

weft_status weft_queue_create(weft_loader *loader, const weft_queue_desc *desc, weft_queue **queue,
                              weft_error *error) {
  static const int ranks[] = {[WEFT_PRIORITY_HIGH] = 0, [WEFT_PRIORITY_NORMAL] = 1, [WEFT_PRIORITY_LOW] = 2};
  weft_queue_desc asked = desc ? *desc : (weft_queue_desc){0};
  *queue = NULL;
  if ((uint32_t)asked.priority >= RANKS)
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "a queue's priority is high, normal or low");
  if (!(*queue = malloc(sizeof **queue)))
    return fail_memory(error);
  **queue = (weft_queue){.references = 1,
                         .loader = loader,
                         .rank = &loader->ranks[ranks[asked.priority]],
                         .serial = asked.serial};
  loader->references++;
  return WEFT_OK;
}

weft_loader *queue_loader(const weft_queue *queue) {
  return queue->loader;
}

void queue_retain(weft_queue *queue) {
  queue->references++;
}

/* It waits for its jobs, and for their `on_end` to return. */
void weft_queue_destroy(weft_queue *queue) {
  if (!queue || --queue->references)
    return;
  weft_loader *loader = queue->loader;
  uv_mutex_lock(&loader->lock);
  while (queue->running || queue->waiting)
    uv_cond_wait(&loader->has_ended, &loader->lock);
  uv_mutex_unlock(&loader->lock);
  free(queue);
  weft_loader_destroy(loader);
}
