/* The chunks of a PNG that hold no pixels. libpng 1.6.39 knows few of the newer ones, and drops a gamma,
 * primaries or a profile that it finds unusual. */
#ifndef WEFT_MEDIA_PNG_CHUNKS_H
#define WEFT_MEDIA_PNG_CHUNKS_H

#include "media/stored.h"

/* The units of gAMA and cHRM, of the primaries in mDCV, and of the nits there and in cLLI. */
enum { PNG_UNIT = 100000, MASTERING_UNIT = 50000, NIT_UNIT = 10000 };

/* Notes them in the job's metadata, and leaves the stream where it is. Returns the EXIF block, whose data the
 * caller frees. A damaged chunk is passed over, as the standard has it. */
byte_span chunks_read(const decoding *job);

/* Adds those of the job's metadata to its stream. If that has no colour tags, the plane's space gives them.
 */
weft_status chunks_write(const encoding *job);

#endif
