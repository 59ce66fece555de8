#ifndef WEFT_MEDIA_SCENE_PRIMITIVES_H
#define WEFT_MEDIA_SCENE_PRIMITIVES_H

#include "media/scene/model.h"

/* Drops the parts that show nothing, and holds the rest to the limits. Afterwards a primitive that no part
 * shows has no indices. Any other has a material, indices in range that name all its vertices, unit normals,
 * and weights that sum to 1. */
void primitives_prepare(model *model);

/* Comes next, and changes only tangents and their deltas, so other threads may go on reading the rest. */
void primitives_add_tangents(model *model);

#endif
