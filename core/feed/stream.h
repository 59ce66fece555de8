/* The frames of one file, read ahead into cells of staging memory. A stream decides which frame each cell is
 * to hold, and its reader, from readers/, knows how to get it. */
#ifndef WEFT_FEED_STREAM_H
#define WEFT_FEED_STREAM_H

#include "feed/readers/reader.h"
#include "feed/transfer.h"

/* Finds or makes the stream of an upload whose file has this stamp. A still starts to be read. Return *taken
 * to its shelf even on failure. */
weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                        reader_opener *open, stream **taken, weft_error *error);

/* Waits for a still, so that a bad one fails the build and not the frame. At the deadline: `timeout`. */
weft_status stream_await_still(stream *stream, weft_error *error);

int64_t stream_frame_count(const stream *stream);

/* A hash of what the frame with this index gets. */
uint64_t stream_contents(const stream *stream, int64_t index);

/* NULL unless it is a video's, and known. Under the lock. */
const video_route *stream_route(const stream *stream);

typedef struct stream_frame {
  const gpu_copy *copy;
  const atomic_bool *busy; /* until the copy's memory is filled */
} stream_frame;

/* Gives a frame its cell until the frame has settled, and reads on. Under the lock. */
stream_frame stream_demand(stream *stream, const transfer_frame *frame);

#endif
