/* An upload from a crossing, once every sender has filled its part. */
#include "feed/crossing.h"
#include "feed/transfers/kinds.h"

typedef struct receiver {
  transfer transfer;
  crossing *crossing;
} receiver;

static weft_status open_receiver(transfer *transfer, const weft_graph *graph, weft_error *error) {
  return crossing_take(transfer, graph, &((receiver *)transfer)->crossing, error);
}

static void close_receiver(transfer *transfer) {
  shelf_return(((receiver *)transfer)->crossing);
}

static bool is_waiting(const transfer *transfer, uint32_t slot) {
  return !crossing_has_arrived(((const receiver *)transfer)->crossing, slot, transfer->slots[slot].serial);
}

const transfer_ops receive_ops = {
    .bytes = sizeof(receiver),
    .open = open_receiver,
    .close = close_receiver,
    .is_waiting = is_waiting,
};
