/* An upload of a streamed texture's pages into its atlas, and of their positions into its page table. */
#ifndef WEFT_FEED_TRANSFERS_PAGE_UPLOAD_H
#define WEFT_FEED_TRANSFERS_PAGE_UPLOAD_H

#include "feed/transfer.h"

/* The frame `serial`, in this slot, wants the pages that have a bit in `wanted`. The transfer must be of this
 * kind. Under the lock. */
void page_upload_want(transfer *transfer, uint32_t slot, uint64_t serial, const uint32_t *wanted);

#endif
