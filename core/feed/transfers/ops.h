/* What a kind of transfer is made of. To add one, write its file, and give it a row in feed.c. */
#ifndef WEFT_FEED_TRANSFERS_OPS_H
#define WEFT_FEED_TRANSFERS_OPS_H

#include "feed/depot.h"
#include "feed/transfer.h"

/* Only `bytes` and `open` are required. */
typedef struct transfer_ops {
  size_t bytes; /* of the kind's own type, which starts out as zeros */

  /* On the host's thread, as a graph loads. A hash that changes when the pass's file does: */
  uint64_t (*stamp)(const weft_graph *graph, const graph_pass *pass);
  weft_status (*open)(transfer *transfer, const weft_graph *graph, weft_error *error);
  /* These two come when every transfer of the plan is open, so that their files are read side by side. `next`
   * is that of the graph's next pass, or NULL. */
  void (*connect)(transfer *transfer, struct transfer *next);
  weft_status (*await_open)(transfer *transfer, weft_error *error);
  /* It takes one that has failed to open. */
  void (*close)(transfer *transfer);

  /* For frames. Each is described with the function of its name in transfer.h. */
  uint64_t (*contents)(const transfer *transfer, int64_t index);
  bool (*is_constant)(const transfer *transfer);
  void (*decide)(const transfer *transfer, uint32_t slot, bool skip_outputs, bool *skipped);
  void (*begin)(transfer *transfer, const transfer_frame *frame);
  bool (*is_waiting)(const transfer *transfer, uint32_t slot);
  gpu_patch (*patch)(transfer *transfer, uint32_t slot);
  void (*end)(transfer *transfer, uint32_t slot);
  bool (*is_busy)(const transfer *transfer, uint32_t slot);
  const video_route *(*route)(const transfer *transfer, const char **file);
} transfer_ops;

typedef struct transfer_slot {
  gpu_resource *staging; /* `open` sets these two, if the kind has them */
  weft_plane plane;
  uint64_t serial; /* of the frame that has the slot; 0 if it skips the pass */
} transfer_slot;

/* The first member of each kind's own type. */
struct transfer {
  const transfer_ops *ops;
  depot *depot;
  const graph_pass *pass;
  transfer_slot slots[MOST_SLOTS];
};

#endif
