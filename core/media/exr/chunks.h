/* Reading the commonest OpenEXR files quickly. The library's core finds the chunks, in rows or in tiles, and
 * each goes through libdeflate and straight into the plane. */
#ifndef WEFT_MEDIA_EXR_CHUNKS_H
#define WEFT_MEDIA_EXR_CHUNKS_H

#include "media/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills those pixels of the job's plane that the data window covers. `names` are the channels that become
 * red, green, blue and alpha; an empty one gives 0, or an alpha of 1.
 *
 * False, with the plane in part written, unless the file is sound, is ZIP, ZIPS or not compressed, has no
 * subsampled channel, and holds the named ones in the plane's own type. */
bool exr_read_chunks(const decoding *job, const char *const names[4]);

#ifdef __cplusplus
}
#endif

#endif
