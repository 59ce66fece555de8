/* A request is what a load queue is given, in public a weft_batch: a job that owns its spans, and that a host
 * can wait for. */
#ifndef WEFT_IO_REQUEST_H
#define WEFT_IO_REQUEST_H

#include "io/loader.h"

typedef struct request_route request_route;

struct weft_batch {
  load_job job;
  weft_queue *queue;
  load_span *spans;
  weft_batch_desc desc; /* without its ranges and events */
  request_route *route; /* NULL unless a router has started it */
  _Atomic weft_batch_status status;
  uv_sem_t ended; /* posted once, and again by each waiter that takes it */
};

/* Gives a meaning to the passes and the events that requests name. */
struct request_router {
  /* Fills in the spans that have no `to`, gives the request a route, and starts its job. */
  weft_status (*start)(request_router *router, const weft_batch_desc *desc, weft_batch *request,
                       weft_error *error);
};

/* A router's own record of one request begins with this. */
struct request_route {
  /* Called once on a loader's thread, before the host hears of the end. It sets the request's status, so that
   * it can do so in step with a signal. */
  void (*end)(request_route *route, weft_batch *request, weft_batch_status status);
};

#endif
