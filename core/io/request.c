#include "io/request.h"

#include "base/clock.h"

#include <stdlib.h>

/* The host may destroy the request as soon as `ended` is posted, so that comes last. */
static void end_request(load_job *job, weft_batch_status status, const weft_error *error) {
  weft_batch *request = (weft_batch *)job;
  (void)error;
  if (request->route)
    request->route->end(request->route, request, status);
  else
    request->status = status;
  if (request->desc.on_end)
    request->desc.on_end(request->desc.context, request);
  uv_sem_post(&request->ended);
}

/* `span_count` counts the sources that are retained, so a failure halfway frees no others. */
static weft_status take_ranges(weft_batch *request, const weft_batch_desc *desc, weft_error *error) {
  request->job.spans = request->spans = calloc(desc->range_count + (size_t)1, sizeof *request->spans);
  if (!request->spans)
    return fail_memory(error);
  for (const weft_range *range = desc->ranges; request->job.span_count < desc->range_count; range++) {
    if (!range->source || !range->memory == !range->pass)
      return fail(error, WEFT_BAD_VALUE, NOWHERE, "a range needs a source, and either memory or a pass");
    TRY(source_check(range->source, range->offset, range->bytes, error));
    uint64_t rest = weft_source_bytes(range->source) - range->offset;
    range->source->references++;
    request->spans[request->job.span_count++] =
        (load_span){range->source, range->offset, range->bytes ? range->bytes : rest, range->memory};
  }
  return WEFT_OK;
}

static void free_request(weft_batch *request) {
  for (uint32_t i = 0; i < request->job.span_count; i++)
    weft_source_destroy(request->spans[i].source);
  weft_queue_destroy(request->queue);
  uv_sem_destroy(&request->ended);
  free(request->spans);
  free(request);
}

static bool names_pass_or_event(const weft_batch_desc *desc) {
  for (uint32_t i = 0; i < desc->range_count; i++)
    if (desc->ranges[i].pass)
      return true;
  return desc->wait.event || desc->signal.event;
}

static weft_status start(const weft_batch_desc *desc, weft_batch *request, weft_error *error) {
  const weft_loader *loader = queue_loader(request->queue);
  request_router *router = loader_router(loader);
  if (loader_is_halted(loader))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "the run of this queue is closed");
  if (router)
    return router->start(router, desc, request, error);
  if (names_pass_or_event(desc))
    return fail(error, WEFT_BAD_VALUE, NOWHERE, "passes and events belong to a run; use a queue of that run");
  load_start(request->queue, &request->job);
  return WEFT_OK;
}

weft_status weft_queue_submit(weft_queue *queue, const weft_batch_desc *desc, weft_batch **request,
                              weft_error *error) {
  weft_batch *made = *request = malloc(sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (weft_batch){
      .job.on_end = end_request, .queue = queue, .desc = {.on_end = desc->on_end, .context = desc->context}};
  queue_retain(queue);
  uv_sem_init(&made->ended, 0);
  weft_status status = take_ranges(made, desc, error);
  if (status == WEFT_OK)
    status = start(desc, made, error);
  if (status != WEFT_OK) {
    free_request(made);
    *request = NULL;
  }
  return status;
}

weft_batch_status weft_batch_state(weft_batch *request, weft_error *error) {
  weft_batch_status status = request->status;
  if (status == WEFT_BATCH_FAILED)
    error_copy(error, &request->job.error);
  return status;
}

bool weft_batch_wait(weft_batch *request, double seconds) {
  bool ended = clock_await(&request->ended, seconds);
  if (ended)
    uv_sem_post(&request->ended);
  return ended;
}

void weft_batch_cancel(weft_batch *request) {
  load_cancel(queue_loader(request->queue), &request->job);
}

void weft_batch_destroy(weft_batch *request) {
  if (!request)
    return;
  weft_batch_cancel(request);
  uv_sem_wait(&request->ended);
  free_request(request);
}
