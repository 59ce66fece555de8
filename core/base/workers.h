/* A pool of threads that take jobs in the order posted. Threads start as work calls for them. */
#ifndef WEFT_BASE_WORKERS_H
#define WEFT_BASE_WORKERS_H

#include "base/priority.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct workers workers;

/* The poster owns a job, and may reuse it once `work` has been called. */
typedef struct worker_job {
  void (*work)(struct worker_job *job);
  struct worker_job *next;
} worker_job;

/* NULL if the system is out of memory or threads. */
workers *workers_create(weft_level level);

/* What the system has granted its threads. */
weft_level workers_level(const workers *pool);

/* Any thread may post. */
void workers_post(workers *pool, worker_job *job);

/* How many jobs can run at once. */
unsigned workers_width(const workers *pool);

/* Calls `work` for each index below `count`, side by side, and returns when all are done. No job may call it.
 */
void workers_each(workers *pool, uint32_t count, void (*work)(void *context, uint32_t index), void *context);

/* Whether every posted job has finished within `seconds`. */
bool workers_await_idle(workers *pool, double seconds);

/* Finishes every posted job first. Takes NULL. */
void workers_destroy(workers *pool);

#endif
