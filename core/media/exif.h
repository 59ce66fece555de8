/* EXIF blocks, by libexif. Their attributes have the names that OpenImageIO gives those of a TIFF. */
#ifndef WEFT_MEDIA_EXIF_H
#define WEFT_MEDIA_EXIF_H

#include "media/stored.h"

/* What comes before the block in a JPEG, and may in other files. */
#define EXIF_PREFIX "Exif\0"
enum { EXIF_PREFIX_BYTES = sizeof EXIF_PREFIX };

/* Adds the block's attributes to `metadata`, which may be NULL. Returns its orientation, or 0. */
int exif_read(byte_span block, weft_metadata *metadata);

/* A block with the texts that EXIF has names for, after its prefix. The caller frees the data, which is NULL
 * if there are none. */
byte_span exif_make(const weft_metadata *metadata);

#endif
