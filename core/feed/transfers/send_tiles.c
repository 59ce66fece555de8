/* A download of the tiles that this device has shaded, into a crossing that all the devices fill. */
#include "feed/crossing.h"
#include "feed/dealer.h"
#include "feed/transfers/kinds.h"

typedef struct tile_sender {
  transfer transfer;
  dealer *dealer;
  crossing *crossing;
} tile_sender;

static weft_status open_sender(transfer *transfer, const weft_graph *graph, weft_error *error) {
  tile_sender *sender = (tile_sender *)transfer;
  TRY(dealer_take(transfer->depot, transfer->pass->section, &sender->dealer, error));
  return crossing_take(transfer, graph, &sender->crossing, error);
}

static void close_sender(transfer *transfer) {
  tile_sender *sender = (tile_sender *)transfer;
  shelf_return(sender->crossing);
  shelf_return(sender->dealer);
}

static gpu_patch patch(transfer *transfer, uint32_t slot) {
  return (gpu_patch){.tiles =
                         dealer_dealt(((tile_sender *)transfer)->dealer, transfer->depot->desc.place, slot)};
}

static void end(transfer *transfer, uint32_t slot) {
  crossing_note_sent(((tile_sender *)transfer)->crossing, transfer, slot);
}

const transfer_ops send_tiles_ops = {
    .bytes = sizeof(tile_sender),
    .open = open_sender,
    .close = close_sender,
    .patch = patch,
    .end = end,
};
