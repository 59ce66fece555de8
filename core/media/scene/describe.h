#ifndef WEFT_MEDIA_SCENE_DESCRIBE_H
#define WEFT_MEDIA_SCENE_DESCRIBE_H

#include "media/scene/parts.h"

/* Writes all of a weft.Scene but its streams and pictures. */
void put_description(const model *model, const layout *layout);

#endif
