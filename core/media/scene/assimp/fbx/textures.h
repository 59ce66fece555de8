#ifndef WEFT_MEDIA_SCENE_FBX_TEXTURES_H
#define WEFT_MEDIA_SCENE_FBX_TEXTURES_H

#include "media/scene/assimp/fbx/objects.h"

bool fbx_is_texture(const fbx_object *object);

/* Of layers or a network of textures, only the first picture counts. NULL, with a warning, if there is none.
 */
model_texture *fbx_add_texture(model *model, const fbx_file *file, model_material *material, const char *role,
                               const fbx_object *object, const char *second_uv_set);

#endif
