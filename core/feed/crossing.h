/* The memory through which devices send a resource to others, in each slot, and who has sent so far. */
#ifndef WEFT_FEED_CROSSING_H
#define WEFT_FEED_CROSSING_H

#include "feed/transfers/ops.h"

typedef struct crossing crossing;

/* Finds or makes that of the transfer's pass, and gives each of the transfer's slots its
 * device's buffer. Return *taken to its shelf even on failure. */
weft_status crossing_take(transfer *transfer, const weft_graph *graph, crossing **taken, weft_error *error);

/* The sender's copy has ended on the GPU. Under the lock. */
void crossing_note_sent(crossing *crossing, const transfer *sender, uint32_t slot);

/* Whether that is so of every sender, in this frame. Any thread may ask, without the lock. */
bool crossing_has_arrived(const crossing *crossing, uint32_t slot, uint64_t serial);

#endif
