/* Batches: jobs that own their spans, and that a host can wait for. */
#include "base/clock.h"
#include "io/loader.h"

#include <stdlib.h>

static void end_batch(load_job *job, weft_batch_status status, const weft_error *error) {
  weft_batch *batch = job->context;
  (void)error;
  if (batch->routed)
    batch->on_routed_end(batch->routed, batch, status);
  else
    batch->status = status;
  if (batch->desc.on_end)
    batch->desc.on_end(batch->desc.context, batch);
  uv_sem_post(&batch->ended);
}

static weft_status take_ranges(weft_batch *batch, const weft_batch_desc *desc, weft_error *error) {
  batch->job.spans = batch->spans = calloc(desc->range_count + (size_t)1, sizeof *batch->spans);
  if (!batch->spans)
    return fail_memory(error);
  for (const weft_range *range = desc->ranges; batch->job.span_count < desc->range_count; range++) {
    if (!range->source || !range->memory == !range->pass)
      return fail(error, WEFT_BAD_VALUE, NOWHERE, "a range needs a source, and either memory or a pass");
    TRY(source_check(range->source, range->offset, range->bytes, error));
    uint64_t rest = weft_source_bytes(range->source) - range->offset;
    range->source->references++;
    batch->spans[batch->job.span_count++] =
        (load_span){range->source, range->offset, range->bytes ? range->bytes : rest, range->memory};
  }
  return WEFT_OK;
}

static void free_batch(weft_batch *batch) {
  for (uint32_t i = 0; i < batch->job.span_count; i++)
    weft_source_destroy(batch->spans[i].source);
  weft_queue_destroy(batch->queue);
  uv_sem_destroy(&batch->ended);
  free(batch->spans);
  free(batch);
}

weft_status weft_queue_submit(weft_queue *queue, const weft_batch_desc *desc, weft_batch **batch,
                              weft_error *error) {
  weft_batch *made = *batch = malloc(sizeof *made);
  if (!made)
    return fail_memory(error);
  *made = (weft_batch){.job = {.on_end = end_batch, .context = made},
                       .queue = queue,
                       .desc = {.on_end = desc->on_end, .context = desc->context}};
  queue_retain(queue);
  uv_sem_init(&made->ended, 0);
  weft_status status = take_ranges(made, desc, error);
  if (status == WEFT_OK)
    status = queue_dispatch(desc, made, error);
  if (status != WEFT_OK) {
    free_batch(made);
    *batch = NULL;
  }
  return status;
}

weft_batch_status weft_batch_state(weft_batch *batch, weft_error *error) {
  weft_batch_status status = batch->status;
  if (status == WEFT_BATCH_FAILED)
    error_copy(error, &batch->job.error);
  return status;
}

bool weft_batch_wait(weft_batch *batch, double seconds) {
  bool ended = clock_await(&batch->ended, seconds);
  if (ended)
    uv_sem_post(&batch->ended);
  return ended;
}

void weft_batch_cancel(weft_batch *batch) {
  load_cancel(queue_loader(batch->queue), &batch->job);
}

void weft_batch_destroy(weft_batch *batch) {
  if (!batch)
    return;
  weft_batch_cancel(batch);
  uv_sem_wait(&batch->ended);
  free_batch(batch);
}
