/* Reading the commonest PNG files quickly: those of 8 or 16 bits, with no palette, transparent colour or
 * interlacing. One stream can only be inflated from its start, so a second core undoes the filters meanwhile,
 * and a third stores the pixels. */
#ifndef WEFT_MEDIA_PNG_ROWS_H
#define WEFT_MEDIA_PNG_ROWS_H

#include "media/codec.h"

#include <sys/types.h>

/* Fills the job's plane from the chunks that begin at `offset`, and leaves the stream where it is. False,
 * with the plane in part written, if anything from there to the last chunk is out of the ordinary. */
bool rows_read(const decoding *job, off_t offset, uint32_t channels);

#endif
