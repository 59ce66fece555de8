/* A node's geometry, with the polygons that assimp has read for it. */
#ifndef WEFT_MEDIA_SCENE_FBX_MESHES_H
#define WEFT_MEDIA_SCENE_FBX_MESHES_H

#include "media/scene/assimp/fbx/materials.h"
#include "media/scene/assimp/fbx/motion.h"

#include <assimp/scene.h>

typedef struct fbx_meshes {
  fbx_materials materials;
  const struct aiScene *scene;
  bool *is_taken; /* of each of its meshes */
  unsigned next;  /* where the search for the next one starts */
} fbx_meshes;

/* Every node must have been added by now, since any may be a joint. */
void fbx_add_parts(fbx_meshes *meshes, fbx_object *geometry, const fbx_node *node);

#endif
