/* Mapped memory for a transfer that copies a whole view to or from the host, in each slot. A rebuild finds it
 * again by the pass's name, since touching as much memory anew would cost it a frame. */
#ifndef WEFT_FEED_STAGING_H
#define WEFT_FEED_STAGING_H

#include "feed/transfers/ops.h"

typedef struct staging_set staging_set;

/* Gives each of the transfer's slots its buffer and its plane. Return *taken to its shelf even on failure. */
weft_status staging_take(transfer *transfer, staging_kind kind, weft_plane shape, staging_set **taken,
                         weft_error *error);

#endif
