/* An upload of a range of a file or of a pack's entry, which moves on by a stride with each frame. */
#include "base/hash.h"
#include "feed/readers/ranges.h"
#include "feed/transfers/kinds.h"
#include "feed/transfers/streamed.h"

/* Another range of the file needs another stream. */
static uint64_t stamp(const weft_graph *graph, const graph_pass *pass) {
  (void)graph;
  const graph_range *range = pass->range;
  return HASH(hash_text(file_stamp_at(pass->file), range->entry), range->offset, range->stride,
              range->priority);
}

static weft_status open_reader(stream *stream, const graph_pass *pass, reader **made, weft_error *error) {
  range_layout layout = {.entry = pass->range->entry,
                         .offset = pass->range->offset,
                         .bytes = stream_describe(stream)->shape.bytes,
                         .stride = pass->range->stride,
                         .priority = pass->range->priority};
  return ranges_open(stream, &layout, made, error);
}

static weft_status open_load(transfer *transfer, const weft_graph *graph, weft_error *error) {
  return streamed_open(transfer, graph, open_reader, error);
}

const transfer_ops load_range_ops = {
    .bytes = sizeof(streamed),
    .stamp = stamp,
    .open = open_load,
    .close = streamed_close,
    .contents = streamed_contents,
    .is_constant = streamed_is_constant,
    .begin = streamed_begin,
    .is_waiting = streamed_is_waiting,
    .patch = streamed_patch,
};
