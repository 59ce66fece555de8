/* A download of a whole view into a crossing, for other devices. */
#include "feed/crossing.h"
#include "feed/transfers/kinds.h"

typedef struct sender {
  transfer transfer;
  crossing *crossing;
} sender;

static weft_status open_sender(transfer *transfer, const weft_graph *graph, weft_error *error) {
  return crossing_take(transfer, graph, &((sender *)transfer)->crossing, error);
}

static void close_sender(transfer *transfer) {
  shelf_return(((sender *)transfer)->crossing);
}

static void end(transfer *transfer, uint32_t slot) {
  crossing_note_sent(((sender *)transfer)->crossing, transfer, slot);
}

const transfer_ops send_ops = {
    .bytes = sizeof(sender),
    .open = open_sender,
    .close = close_sender,
    .end = end,
};
