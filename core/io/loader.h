/* A loader's threads cut jobs into pieces and read them by priority. */
#ifndef WEFT_IO_LOADER_H
#define WEFT_IO_LOADER_H

#include "io/pack.h"
#include <uv.h>

typedef struct load_span {
  weft_source *source;
  uint64_t offset, bytes;
  void *to;
} load_span;

/* What is behind a batch. Its owner sets the first five fields, and may start it again once it has ended, so
 * that a stream of loads allocates nothing. */
typedef struct load_job {
  const load_span *spans;
  uint32_t span_count;
  bool held; /* until load_release */
  /* Called on a loader's thread, with no lock held. The job is the owner's again from that call on. */
  void (*on_end)(struct load_job *job, weft_batch_status status, const weft_error *error);
  void *context;

  /* Under the loader's lock. */
  weft_queue *queue; /* NULL unless it is under way */
  struct load_job *next, *previous;
  uint32_t span, reading;
  uint64_t taken; /* of that span */
  bool listed;    /* among the jobs that have a piece to hand out, or are yet to be ended */
  weft_batch_status status;
  weft_error error;
} load_job;

/* These never call `on_end` themselves, so the caller may hold a lock that it takes. The last two do nothing
 * to a job that is not under way. */
void load_start(weft_queue *queue, load_job *job);
void load_release(weft_loader *loader, load_job *job);
void load_cancel(weft_loader *loader, load_job *job);

/* Whether the source has that range: else `bad-file`. */
weft_status source_check(const weft_source *source, uint64_t offset, uint64_t bytes, weft_error *error);

struct weft_batch {
  load_job job;
  weft_queue *queue;
  load_span *spans;
  weft_batch_desc desc; /* without its ranges and events */
  /* The router's, called before `on_end`. It sets the status, in step with its signal. */
  void (*on_routed_end)(void *routed, weft_batch *batch, weft_batch_status status);
  void *routed;
  _Atomic weft_batch_status status;
  uv_sem_t ended; /* posted once, and again by each waiter that takes it */
};

/* A run sees to the passes and events of its loader's batches: it fills in the spans that have no `to`, and
 * starts the job. */
typedef weft_status batch_router(void *context, const weft_batch_desc *desc, weft_batch *batch,
                                 weft_error *error);
void loader_route(weft_loader *loader, batch_router *router, void *context);

/* Cancels every job, and returns when none is left. Its queues then refuse batches. */
void loader_halt(weft_loader *loader);

weft_loader *queue_loader(const weft_queue *queue);
void queue_retain(weft_queue *queue);
/* Hands a batch to the router or, with none, starts it. */
weft_status queue_dispatch(const weft_batch_desc *desc, weft_batch *batch, weft_error *error);

#endif
