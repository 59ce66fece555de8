/* The front end for FBX, OBJ and whatever else assimp reads.
 *
 * assimp reads every format's polygons. Of an FBX file it drops or misreads much
 * else, and differently in each version: curves' tangents, layers, inherited scale, default weights, lenses.
 * Of an MTL file it drops the maps' options. So `fbx/` and `obj/` take those from the file themselves. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_IMPORT_H
#define WEFT_MEDIA_SCENE_ASSIMP_IMPORT_H

#include "media/scene/assimp/files.h"
#include "media/scene/reader.h"

void import_fbx(model *model, const char *path);
void import_obj(model *model, const char *path);
void import_other(model *model, const char *path);

#endif
