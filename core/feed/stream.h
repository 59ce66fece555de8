/* The frames of one file, read ahead into a ring of staging memory: a still, a sequence, a video or ranges.
 */
#ifndef WEFT_FEED_STREAM_H
#define WEFT_FEED_STREAM_H

#include "feed/depot.h"

typedef struct stream stream;

/* A hash that changes when the pass's file does. */
uint64_t stream_stamp(const weft_graph *graph, const graph_pass *pass);

/* Finds or makes the stream of an upload. A still starts to be read. Return *item even on failure. */
weft_status stream_take(depot *depot, const weft_graph *graph, const graph_pass *pass, shelved **item,
                        weft_error *error);

/* Waits for a still, so that a bad one fails the build and not the run. */
weft_status stream_settle(stream *stream, weft_error *error);

/* A hash of what the frame with this index gets. */
uint64_t stream_contents(const stream *stream, int64_t index);

typedef struct stream_frame {
  const gpu_patch *patch;
  const atomic_bool *busy;
} stream_frame;

/* Gives frame `serial` what belongs to `index`, and reads on. The GPU is through with the frames up to
 * `settled`. Under the lock. */
stream_frame stream_demand(stream *stream, int64_t index, uint64_t serial, uint64_t settled);

#endif
