#ifndef WEFT_MEDIA_SCENE_FBX_MATERIALS_H
#define WEFT_MEDIA_SCENE_FBX_MATERIALS_H

#include "media/scene/assimp/fbx/objects.h"

typedef struct fbx_materials {
  model *model;
  const fbx_file *file;
  int32_t plain; /* the material of meshes with none; NONE at first */
} fbx_materials;

/* Adds a material when it is first asked for. Textures name their coordinates, so it depends on the name of
 * the mesh's second set. Either may be NULL. */
int32_t fbx_material_index(fbx_materials *materials, fbx_object *object, const char *second_uv_set);

#endif
