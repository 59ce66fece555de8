/* A plan's transfers. Only the host's thread creates and destroys a feed, and any may look in it. */
#ifndef WEFT_FEED_FEED_H
#define WEFT_FEED_FEED_H

#include "feed/transfer.h"

typedef struct feed feed;
typedef struct depot depot;

/* A hash that changes when any file that the graph reads does. */
uint64_t feed_stamp(const weft_graph *graph);

/* Opens the plan's files, and waits for its stills. Destroy *made even on failure, once its saves have ended
 * and the GPU is through with it. The plan must outlive it. */
weft_status feed_create(depot *depot, const weft_plan *plan, feed **made, weft_error *error);
void feed_destroy(feed *feed);

/* NULL for a step that needs nothing of the host. */
transfer *feed_transfer(const feed *feed, uint32_t step);

#endif
