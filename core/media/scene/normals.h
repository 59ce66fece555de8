#ifndef WEFT_MEDIA_SCENE_NORMALS_H
#define WEFT_MEDIA_SCENE_NORMALS_H

#include "media/scene/model.h"

/* Gives an indexed primitive unit normals: its own, or else those of its faces, also under each morph target.
 */
void normals_complete(model_primitive *primitive);

#endif
