/* The type and the operations that the kinds which upload a stream's frames have in common. */
#ifndef WEFT_FEED_TRANSFERS_STREAMED_H
#define WEFT_FEED_TRANSFERS_STREAMED_H

#include "feed/stream.h"
#include "feed/transfers/ops.h"

typedef struct streamed {
  transfer transfer;
  stream *stream;
  stream_tap tap;
  stream_frame frames[MOST_SLOTS];
  gpu_copy copies[MOST_SLOTS];
} streamed;

/* Opens the pass's file with this reader, unless a stream of the same stamp is open already. */
weft_status streamed_open(transfer *transfer, const weft_graph *graph, reader_opener *open,
                          weft_error *error);

/* As weft_run_pick. */
void streamed_pick(transfer *transfer, int64_t index);

void streamed_close(transfer *transfer);
uint64_t streamed_contents(const transfer *transfer, int64_t index);
bool streamed_is_constant(const transfer *transfer);
void streamed_begin(transfer *transfer, const transfer_frame *frame);
bool streamed_is_waiting(const transfer *transfer, uint32_t slot);
gpu_patch streamed_patch(transfer *transfer, uint32_t slot);

#endif
