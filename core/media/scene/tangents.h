/* Tangents as MikkTSpace defines them: at each vertex, the mean of the directions in which u grows over its
 * faces, each laid flat on the normal and weighted by the face's angle there. */
#ifndef WEFT_MEDIA_SCENE_TANGENTS_H
#define WEFT_MEDIA_SCENE_TANGENTS_H

#include "media/scene/model.h"

/* Both take a primitive that has been given indices and unit normals. `normal_map` may be NULL, and then
 * little trouble is taken, since nothing of the file's depends on the result. */

/* If tangents have to be made, a vertex between faces that mirror each other's pictures becomes two. */
void tangents_part_mirrors(model_primitive *primitive, const model_texture *normal_map);

/* Makes its tangents unit, or else makes them, along with how each morph target turns them. */
void tangents_complete(model_primitive *primitive, const model_texture *normal_map);

#endif
