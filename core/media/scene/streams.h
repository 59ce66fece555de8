#ifndef WEFT_MEDIA_SCENE_STREAMS_H
#define WEFT_MEDIA_SCENE_STREAMS_H

#include "media/scene/parts.h"

/* Writes a weft.Scene's `streams`, straight from the primitives wherever their bytes will do. */
void put_streams(const model *model, const layout *layout);

#endif
