/* A download of a video's frames, which stay on the GPU if its encoder can take them there. */
#ifndef WEFT_FEED_TRANSFERS_ENCODE_H
#define WEFT_FEED_TRANSFERS_ENCODE_H

#include "feed/transfer.h"

/* Adds the frame that the GPU has left in this slot. For the host's thread. */
weft_status encode_add(const transfer *transfer, uint32_t slot, weft_video_writer *writer, weft_error *error);

#endif
