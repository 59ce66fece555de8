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

/* Spans that are loaded together, as the first member of whatever they are for. Its owner sets the first four
 * fields, and may start it again once it has ended, so that a stream of loads allocates nothing. */
typedef struct load_job {
  const load_span *spans;
  uint32_t span_count;
  bool held; /* until load_release */
  /* Called on a loader's thread, with no lock held. The job is the owner's again from that call on. */
  void (*on_end)(struct load_job *job, weft_batch_status status, const weft_error *error);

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

/* Cancels every job, and every one that is started later. Its queues then refuse requests. */
void loader_halt(weft_loader *loader);
bool loader_is_halted(const weft_loader *loader);

/* Whether every job has ended, and its `on_end` returned, within `seconds`. */
bool loader_await_idle(weft_loader *loader, double seconds);

/* The requests of a loader with a router go through that; see request.h. */
typedef struct request_router request_router;
void loader_route(weft_loader *loader, request_router *router);
request_router *loader_router(const weft_loader *loader);

weft_loader *queue_loader(const weft_queue *queue);
void queue_retain(weft_queue *queue);

#endif
