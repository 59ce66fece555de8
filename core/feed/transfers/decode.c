/* An upload of a picture or a sequence into an image, or of a video into a buffer. */
#include "feed/readers/pictures.h"
#include "feed/readers/piped.h"
#include "feed/readers/video.h"
#include "feed/transfers/kinds.h"
#include "feed/transfers/streamed.h"

static bool reads_pictures(const weft_graph *graph, const graph_pass *pass) {
  return resource_has_texels(graph_viewed(graph, pass->to));
}

static uint64_t stamp(const weft_graph *graph, const graph_pass *pass) {
  return reads_pictures(graph, pass) ? pictures_stamp(pass->file) : file_stamp_at(pass->file);
}

static reader_opener *opener_for(const weft_graph *graph, const graph_pass *pass) {
  if (reads_pictures(graph, pass))
    return pictures_open;
  return weft_video_is_piped(pass->file) ? piped_open : video_stream_open;
}

static weft_status open_decode(transfer *transfer, const weft_graph *graph, weft_error *error) {
  return streamed_open(transfer, graph, opener_for(graph, transfer->pass), error);
}

static weft_status await_open(transfer *transfer, weft_error *error) {
  return stream_await_still(((streamed *)transfer)->stream, error);
}

static const video_route *route(const transfer *transfer, const char **file) {
  *file = transfer->pass->file;
  return stream_route(((const streamed *)transfer)->stream);
}

const transfer_ops decode_ops = {
    .bytes = sizeof(streamed),
    .stamp = stamp,
    .open = open_decode,
    .await_open = await_open,
    .close = streamed_close,
    .contents = streamed_contents,
    .is_constant = streamed_is_constant,
    .begin = streamed_begin,
    .is_waiting = streamed_is_waiting,
    .patch = streamed_patch,
    .route = route,
};
