/* Calls assimp. Both refuse a file that it cannot read. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_LOAD_H
#define WEFT_MEDIA_SCENE_ASSIMP_LOAD_H

#include "media/scene/assimp/files.h"

#include <assimp/scene.h>

const struct aiScene *load_scene(const char *path);

/* Only meshes, of "fbx" or "obj". One of FBX is whole, with a vertex for each corner of each polygon in turn.
 */
const struct aiScene *load_polygons(file_bytes file, const char *format);

#endif
