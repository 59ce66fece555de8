/* Opening a picture, telling its type and handing it to a codec. */
#ifndef WEFT_MEDIA_DECODE_H
#define WEFT_MEDIA_DECODE_H

#include "media/codec.h"

/* The job needs only its `path`, `error` and `into`. */
weft_status decode_file(decoding *job);

#endif
