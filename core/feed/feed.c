#include "feed/feed.h"

#include "base/hash.h"
#include "feed/transfers/kinds.h"

#include <stdlib.h>

struct feed {
  arena arena;
  const weft_plan *plan;
  transfer **transfers; /* for each step */
};

const transfer_ops *const TRANSFER_OPS[PASS_KIND_COUNT] = {
    [PASS_HOST_UPLOAD] = &host_upload_ops,
    [PASS_HOST_DOWNLOAD] = &host_download_ops,
    [PASS_DECODE] = &decode_ops,
    [PASS_ENCODE] = &encode_ops,
    [PASS_LOAD_RANGE] = &load_range_ops,
    [PASS_LANDING] = &landing_upload_ops,
    [PASS_WANTED_PAGES] = &wanted_pages_ops,
    [PASS_PAGE_UPLOAD] = &page_upload_ops,
    [PASS_SEND] = &send_ops,
    [PASS_SEND_TILES] = &send_tiles_ops,
    [PASS_RECEIVE] = &receive_ops,
    [PASS_DEAL] = &deal_ops,
};

uint64_t feed_stamp(const weft_graph *graph) {
  uint64_t stamp = 0;
  for (uint32_t i = 0; i < graph->passes.count; i++) {
    const graph_pass *pass = &graph->passes.items[i];
    const transfer_ops *ops = TRANSFER_OPS[pass->kind];
    if (ops && ops->stamp)
      stamp = HASH(stamp, ops->stamp(graph, pass));
  }
  return stamp;
}

static weft_status open_step(feed *feed, depot *depot, uint32_t step, weft_error *error) {
  const graph_pass *pass = feed->plan->steps.items[step].pass;
  const transfer_ops *ops = TRANSFER_OPS[pass->kind];
  if (!ops)
    return WEFT_OK;
  transfer *transfer = feed->transfers[step] = arena_alloc(&feed->arena, 1, ops->bytes);
  if (!transfer)
    return fail_memory(error);
  transfer->ops = ops;
  transfer->depot = depot;
  transfer->pass = pass;
  weft_status status = ops->open(transfer, feed->plan->graph, error);
  if (status != WEFT_OK)
    error_locate(error, pass->desc.origin);
  return status;
}

/* That of the pass which follows this step's in the graph, if it has one. */
static transfer *next_transfer(const feed *feed, uint32_t step) {
  const weft_plan *plan = feed->plan;
  uint32_t next = plan->steps.items[step].index + 1;
  if (next >= plan->graph->passes.count || plan->step_of[next] == PLAN_NONE)
    return NULL;
  return feed->transfers[plan->step_of[next]];
}

static weft_status complete_step(const feed *feed, uint32_t step, weft_error *error) {
  transfer *transfer = feed->transfers[step];
  if (transfer && transfer->ops->connect)
    transfer->ops->connect(transfer, next_transfer(feed, step));
  return transfer && transfer->ops->await_open ? transfer->ops->await_open(transfer, error) : WEFT_OK;
}

weft_status feed_create(depot *depot, const weft_plan *plan, feed **made, weft_error *error) {
  feed *feed = *made = calloc(1, sizeof *feed);
  if (!feed)
    return fail_memory(error);
  feed->plan = plan;
  feed->transfers = ARENA_NEW(&feed->arena, transfer *, plan->steps.count);
  if (!feed->transfers)
    return fail_memory(error);
  for (uint32_t step = 0; step < plan->steps.count; step++)
    TRY(open_step(feed, depot, step, error));
  for (uint32_t step = 0; step < plan->steps.count; step++)
    TRY(complete_step(feed, step, error));
  return WEFT_OK;
}

void feed_destroy(feed *feed) {
  if (!feed)
    return;
  for (uint32_t step = 0; feed->transfers && step < feed->plan->steps.count; step++) {
    transfer *transfer = feed->transfers[step];
    if (transfer && transfer->ops->close)
      transfer->ops->close(transfer);
  }
  arena_free(&feed->arena);
  free(feed);
}

transfer *feed_transfer(const feed *feed, uint32_t step) {
  return feed->transfers[step];
}
