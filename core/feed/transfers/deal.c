/* A deal moves no data: what the host hands the GPU is the list of tiles that it is to shade. */
#include "feed/dealer.h"
#include "feed/transfers/kinds.h"

typedef struct deal {
  transfer transfer;
  dealer *dealer;
} deal;

static weft_status open_deal(transfer *transfer, const weft_graph *graph, weft_error *error) {
  (void)graph;
  return dealer_take(transfer->depot, transfer->pass->section, &((deal *)transfer)->dealer, error);
}

static void close_deal(transfer *transfer) {
  shelf_return(((deal *)transfer)->dealer);
}

static gpu_patch patch(transfer *transfer, uint32_t slot) {
  dealer *dealer = ((deal *)transfer)->dealer;
  return (gpu_patch){
      .tiles = dealer_deal(dealer, transfer->depot->desc.place, slot, transfer->slots[slot].serial)};
}

const transfer_ops deal_ops = {
    .bytes = sizeof(deal),
    .open = open_deal,
    .close = close_deal,
    .patch = patch,
};
