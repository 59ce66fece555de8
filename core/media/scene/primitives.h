#ifndef WEFT_MEDIA_SCENE_PRIMITIVES_H
#define WEFT_MEDIA_SCENE_PRIMITIVES_H

#include "media/scene/model.h"

/* Drops the parts that show nothing, and holds the rest to the limits. Afterwards each primitive that is
 * shown has a material, indices in range that name all its vertices, unit normals and tangents, and weights
 * that sum to 1. */
void primitives_prepare(model *model);

#endif
