/* Reading the commonest OpenEXR files quickly. The library's core finds the chunks, in rows or in tiles, and
 * each goes through libdeflate and straight into the planes. */
#ifndef WEFT_MEDIA_EXR_CHUNKS_H
#define WEFT_MEDIA_EXR_CHUNKS_H

#include "media/exr/target.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills those pixels of the targets that the data window of the file's `part` covers.
 *
 * False, with the planes in part written, unless the part is sound, is ZIP, ZIPS or not compressed, and has
 * no subsampled channel. */
bool exr_read_chunks(const char *path, int part, const exr_target *targets, size_t count);

#ifdef __cplusplus
}
#endif

#endif
