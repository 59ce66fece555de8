/* What the uploads that share a stream want of it between them: some layers of a few frames. */
#ifndef WEFT_FEED_SHARING_H
#define WEFT_FEED_SHARING_H

#include "graph/graph.h"

/* A cell holds each layer's plane, one after another. A file with no layers counts as having one. */
typedef struct sharing {
  const graph_pass *first;
  weft_picture_layer layers[MOST_SHARERS];
  weft_plane shapes[MOST_SHARERS];
  uint32_t mips[MOST_SHARERS];   /* a shape's bytes have room for them all */
  uint64_t places[MOST_SHARERS]; /* in a cell */
  uint32_t layer_count;
  uint64_t cell_bytes;
  int64_t earliest;            /* the lowest of their offsets */
  int64_t leads[MOST_SHARERS]; /* how far each is ahead of that: rising from 0, with none twice */
  uint32_t lead_count;
} sharing;

/* One upload's part in that. */
typedef struct stream_tap {
  int64_t earliest, lead;
  uint64_t place, bytes;
} stream_tap;

/* For any pass that uploads a stream. What it gives points into the graph. */
stream_tap sharing_gather(const weft_graph *graph, const graph_pass *pass, sharing *shared);

/* Equal for those that one stream can serve. */
uint64_t sharing_hash(const sharing *shared);

#endif
