/* Which pages of a streamed texture are in its atlas, and which are on their way there. */
#ifndef WEFT_FEED_ATLAS_H
#define WEFT_FEED_ATLAS_H

#include "feed/depot.h"

typedef struct atlas atlas;

/* Finds or makes the atlas of a page upload whose file has this stamp. Return *taken to its shelf, even
 * on failure. */
weft_status atlas_take(depot *depot, const weft_graph *graph, const graph_pass *pass, uint64_t stamp,
                       atlas **taken, weft_error *error);

/* ---- Under the lock ---- */

/* Loads the pages that have a bit in `wanted`, and the coarser ones above them, as far as the atlas has room,
 * and cancels other loads. `waiting`, if it is given, is cleared when they have come. */
void atlas_want(atlas *atlas, const uint32_t *wanted, uint64_t serial, atomic_bool *waiting);

/* Gives the loaded pages the positions of those that have gone unwanted the longest. The copies that put them
 * there are `owner`'s, until it ends the upload. */
gpu_pages atlas_begin_upload(atlas *atlas, const void *owner);
void atlas_end_upload(atlas *atlas, const void *owner);

#endif
