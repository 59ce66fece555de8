/* Colour spaces, a pixel at a time. */
#ifndef WEFT_MEDIA_SPACE_H
#define WEFT_MEDIA_SPACE_H

#include "weft/picture.h"

/* The slow way of weft_plane_convert, for spaces whose channels depend on each other. */
void space_convert(const weft_plane *from, const weft_plane *to);

#endif
