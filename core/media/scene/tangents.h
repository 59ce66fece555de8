/* Tangents as MikkTSpace defines them: at each vertex, the mean of the directions in which u grows over its
 * faces, each laid flat on the normal and weighted by the face's angle there. */
#ifndef WEFT_MEDIA_SCENE_TANGENTS_H
#define WEFT_MEDIA_SCENE_TANGENTS_H

#include "media/scene/model.h"

/* Gives an indexed primitive with unit normals unit tangents. If they have to be made for a normal map, a
 * vertex between mirrored faces becomes two, and morph targets turn them too. `normal_map` may be NULL. */
void tangents_complete(model_primitive *primitive, const model_texture *normal_map);

#endif
