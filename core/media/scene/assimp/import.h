/* The front end for OBJ, FBX and whatever else assimp reads. */
#ifndef WEFT_MEDIA_SCENE_ASSIMP_IMPORT_H
#define WEFT_MEDIA_SCENE_ASSIMP_IMPORT_H

#include "media/scene/reader.h"

#include <assimp/cfileio.h>
#include <assimp/scene.h>

extern struct aiFileIO scene_files;

/* Each mesh becomes the primitive of the same index. */
void import_geometry(model *model, const struct aiScene *scene);
void import_materials(model *model, const struct aiScene *scene);

#endif
