/* The segments of a JPEG that hold no pixels: its EXIF, its profile, its density and its comment. */
#ifndef WEFT_MEDIA_JPEG_MARKERS_H
#define WEFT_MEDIA_JPEG_MARKERS_H

#include "media/jpeg/trap.h"
#include "media/stored.h"

/* Comes before the header is read. */
void markers_keep(j_decompress_ptr jpeg);

/* The profile that `stored` is given lasts as long as `jpeg`, and its EXIF until the pixels are read. */
void markers_read(j_decompress_ptr jpeg, stored_picture *stored, weft_metadata *metadata);

void markers_set_density(j_compress_ptr jpeg, const weft_metadata *metadata);

/* Adds the others to the job's stream. */
void markers_write(const encoding *job);

#endif
