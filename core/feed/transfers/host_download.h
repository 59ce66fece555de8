/* A download that the host reads in place, or has saved to a file. */
#ifndef WEFT_FEED_TRANSFERS_HOST_DOWNLOAD_H
#define WEFT_FEED_TRANSFERS_HOST_DOWNLOAD_H

#include "feed/transfer.h"
#include "weft/picture.h"

/* Has a worker write what the next frame in this slot downloads, tagged as holding `space`. The transfer must
 * be of this kind, and no frame may have the slot. */
weft_status host_download_save(transfer *transfer, uint32_t slot, const char *path, weft_space space,
                               const weft_picture_desc *desc, weft_error *error);

#endif
