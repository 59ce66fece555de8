/* Cuts a polygon into triangles, by clipping its ears. assimp's own step gives up on some concave ones. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_EARS_H
#define WEFT_MEDIA_SCENE_ASSIMP_EARS_H

#include "media/scene/algebra.h"

#include <stdint.h>

/* Writes `count` - 2 triangles, as indexes into `corners`. A convex polygon becomes a fan from its first
 * corner. */
void ears_clip(const vec3 *corners, uint32_t count, uint32_t *triangles);

#endif
