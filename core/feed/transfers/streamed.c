#include "feed/transfers/streamed.h"

weft_status streamed_open(transfer *transfer, const weft_graph *graph, reader_opener *open,
                          weft_error *error) {
  uint64_t stamp = transfer->ops->stamp(graph, transfer->pass);
  return stream_take(transfer->depot, graph, transfer->pass, stamp, open, &((streamed *)transfer)->stream,
                     error);
}

void streamed_close(transfer *transfer) {
  shelf_return(((streamed *)transfer)->stream);
}

uint64_t streamed_contents(const transfer *transfer, int64_t index) {
  return stream_contents(((const streamed *)transfer)->stream, index);
}

bool streamed_is_constant(const transfer *transfer) {
  return stream_frame_count(((const streamed *)transfer)->stream) == 1;
}

void streamed_begin(transfer *transfer, const transfer_frame *frame) {
  streamed *upload = (streamed *)transfer;
  upload->frames[frame->slot] = stream_demand(upload->stream, frame);
}

bool streamed_is_waiting(const transfer *transfer, uint32_t slot) {
  return *((const streamed *)transfer)->frames[slot].busy;
}

gpu_patch streamed_patch(transfer *transfer, uint32_t slot) {
  return (gpu_patch){.copies = ((streamed *)transfer)->frames[slot].copy};
}
