/* Cameras and lights. */
#ifndef WEFT_MEDIA_SCENE_FBX_OPTICS_H
#define WEFT_MEDIA_SCENE_FBX_OPTICS_H

#include "media/scene/assimp/fbx/motion.h"

/* Adds a node's camera or light, if it has one. `places` has the world matrix of each node at rest. */
void fbx_add_optics(model *model, const fbx_file *file, const fbx_node *node, const mat4 *places);

#endif
