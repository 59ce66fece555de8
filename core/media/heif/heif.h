/* HEIF and AVIF, by libheif. OpenImageIO 2.4 reads them in 8 bits only, and drops their colour tags. */
#ifndef WEFT_MEDIA_HEIF_HEIF_H
#define WEFT_MEDIA_HEIF_HEIF_H

#include "media/module.h"

#include <libheif/heif.h>

weft_status open_heif(decoding *job, const char *kind, void **made, stored_picture *stored);
weft_status read_heif(void *context, decoding *job);
void close_heif(void *context);

/* `kind` is "hevc" or "av1". */
weft_status write_heif(const encoding *job, const char *kind, byte_span exif);

#endif
