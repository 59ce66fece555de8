/* Which tiles of a streamed texture are in its atlas. All but the first function are called under the lock.
 */
#ifndef WEFT_FEED_TILES_H
#define WEFT_FEED_TILES_H

#include "feed/depot.h"

typedef struct tiles tiles;

/* Finds or makes the residency of a pass's atlas. Return *item even on failure. */
weft_status tiles_take(depot *depot, const weft_graph *graph, const graph_pass *pass, shelved **item,
                       weft_error *error);

/* Loads the tiles that have a bit in `wanted`, and the coarser ones above them, as far as the atlas has room,
 * and cancels other loads. `gate`, if there is one, is cleared when they have come. */
void tiles_request(tiles *tiles, const uint32_t *wanted, uint64_t serial, atomic_bool *gate);

/* Gives the loaded tiles places, in those of the longest unwanted. The patches are `owner`'s until it is
 * done. */
const gpu_patch *tiles_land(tiles *tiles, const void *owner);
void tiles_landed(tiles *tiles, const void *owner);

#endif
