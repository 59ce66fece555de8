/* The frames of one file, read ahead into cells of staging memory. A stream decides which frame each cell is
 * to hold, and its reader, from readers/, knows how to get it. */
#ifndef WEFT_FEED_STREAM_H
#define WEFT_FEED_STREAM_H

#include "feed/readers/reader.h"
#include "feed/transfer.h"

/* Finds or makes the stream of an upload whose file has this stamp, and says what the upload takes from it. A
 * still starts to be read. Return *taken to its shelf even on failure. */
weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                        reader_opener *open, stream **taken, stream_tap *tap, weft_error *error);

/* Waits for a still, so that a bad one fails the build and not the frame. At the deadline: `timeout`. */
weft_status stream_await_still(stream *stream, weft_error *error);

int64_t stream_frame_count(const stream *stream);

/* The next frame to demand anything takes this in place of its index. For the host's thread. */
void stream_pick(stream *stream, int64_t index);

/* A hash of what the frame with this index gets. */
uint64_t stream_contents(const stream *stream, const stream_tap *tap, int64_t index);

/* NULL unless it is a video's, and known. Under the lock. */
const video_route *stream_route(const stream *stream);

typedef struct stream_frame {
  gpu_resource *const *staging; /* which a reader may yet change */
  const atomic_bool *busy;      /* until that is filled */
} stream_frame;

/* Gives a frame its cell until the frame has settled, and reads on. Under the lock. */
stream_frame stream_demand(stream *stream, const stream_tap *tap, const transfer_frame *frame);

#endif
