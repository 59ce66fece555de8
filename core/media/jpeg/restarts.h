/* Reading one JPEG on several cores. The format allows that only where a file has restart markers, as those
 * of Weft and of many cameras do: decoding can begin anew at each. */
#ifndef WEFT_MEDIA_JPEG_RESTARTS_H
#define WEFT_MEDIA_JPEG_RESTARTS_H

#include "media/codec.h"
#include "media/jpeg/trap.h"

/* Fills the job's plane, and leaves the stream and `header`, which has just read that far, as they are.
 * False, with the plane in part written, unless the file is sound, its markers come at the ends of rows, and
 * cores are to be had. */
bool restarts_read(const decoding *job, j_decompress_ptr header);

#endif
