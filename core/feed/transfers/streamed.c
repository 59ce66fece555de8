#include "feed/transfers/streamed.h"

weft_status streamed_open(transfer *transfer, const weft_graph *graph, reader_opener *open,
                          weft_error *error) {
  streamed *upload = (streamed *)transfer;
  uint64_t stamp = transfer->ops->stamp(graph, transfer->pass);
  return stream_take(transfer->depot, graph, transfer->pass, stamp, open, &upload->stream, &upload->tap,
                     error);
}

void streamed_pick(transfer *transfer, int64_t index) {
  stream_pick(((streamed *)transfer)->stream, index);
}

void streamed_close(transfer *transfer) {
  shelf_return(((streamed *)transfer)->stream);
}

uint64_t streamed_contents(const transfer *transfer, int64_t index) {
  const streamed *upload = (const streamed *)transfer;
  return stream_contents(upload->stream, &upload->tap, index);
}

bool streamed_is_constant(const transfer *transfer) {
  return stream_frame_count(((const streamed *)transfer)->stream) == 1;
}

void streamed_begin(transfer *transfer, const transfer_frame *frame) {
  streamed *upload = (streamed *)transfer;
  upload->frames[frame->slot] = stream_demand(upload->stream, &upload->tap, frame);
}

bool streamed_is_waiting(const transfer *transfer, uint32_t slot) {
  return *((const streamed *)transfer)->frames[slot].busy;
}

gpu_patch streamed_patch(transfer *transfer, uint32_t slot) {
  streamed *upload = (streamed *)transfer;
  upload->copies[slot] = (gpu_copy){
      .staging = *upload->frames[slot].staging, .offset = upload->tap.place, .bytes = upload->tap.bytes};
  return (gpu_patch){.copies = &upload->copies[slot]};
}
