/* The kinds of transfer. Each is in the file of its name. */
#ifndef WEFT_FEED_TRANSFERS_KINDS_H
#define WEFT_FEED_TRANSFERS_KINDS_H

#include "feed/transfers/ops.h"

/* NULL for a kind of pass that needs nothing of the host. */
extern const transfer_ops *const TRANSFER_OPS[PASS_KIND_COUNT];

extern const transfer_ops host_upload_ops;
extern const transfer_ops host_download_ops;
extern const transfer_ops decode_ops;
extern const transfer_ops encode_ops;
extern const transfer_ops load_range_ops;
extern const transfer_ops landing_upload_ops;
extern const transfer_ops wanted_pages_ops;
extern const transfer_ops page_upload_ops;
extern const transfer_ops send_ops;
extern const transfer_ops send_tiles_ops;
extern const transfer_ops receive_ops;
extern const transfer_ops deal_ops;

#endif
