#ifndef WEFT_MEDIA_SCENE_ASSIMP_OTHER_MATERIALS_H
#define WEFT_MEDIA_SCENE_ASSIMP_OTHER_MATERIALS_H

#include "media/scene/model.h"

#include <assimp/scene.h>

/* Adds a scene's materials and the pictures that it holds, each with the index that it has there. */
void import_other_materials(model *model, const struct aiScene *scene, const char *path);

#endif
