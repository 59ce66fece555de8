/* Dealing out a section's tiles among the devices: in a fixed pattern or, if it is queued, as each asks. */
#ifndef WEFT_FEED_DEALER_H
#define WEFT_FEED_DEALER_H

#include "feed/depot.h"

typedef struct dealer dealer;

/* Finds or makes the one that all devices share. Return *taken to its shelf even on failure. */
weft_status dealer_take(const depot *depot, const graph_section *section, dealer **taken, weft_error *error);

/* For the submit thread of the device at `place`: the tiles that it is to shade in a frame and, once it has
 * shaded them, the tiles that it is to send. */
gpu_tiles *dealer_deal(dealer *dealer, uint32_t place, uint32_t slot, uint64_t serial);
gpu_tiles *dealer_dealt(dealer *dealer, uint32_t place, uint32_t slot);

#endif
