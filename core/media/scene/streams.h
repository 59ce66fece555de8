/* A weft.Scene's `streams`, written straight from the primitives wherever their bytes will do. */
#ifndef WEFT_MEDIA_SCENE_STREAMS_H
#define WEFT_MEDIA_SCENE_STREAMS_H

#include "media/scene/parts.h"

/* Those with no tangents in them, which need not have been made yet. */
void put_plain_streams(const model *model, const layout *layout);

void put_tangent_streams(const model *model, const layout *layout);

#endif
