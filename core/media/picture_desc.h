/* Keeping a weft_picture_desc for a thread that writes its file later. */
#ifndef WEFT_MEDIA_PICTURE_DESC_H
#define WEFT_MEDIA_PICTURE_DESC_H

#include "base/arena.h"
#include "weft/picture.h"

/* With all that it points to; NULL gives the defaults. The arena says whether memory ran out. */
weft_picture_desc picture_desc_copy(arena *arena, const weft_picture_desc *from);

#endif
