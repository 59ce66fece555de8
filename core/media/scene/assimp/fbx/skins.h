/* Skins. A joint is a cluster: a node, and the points that follow it. One more joint, after those, holds the
 * points that follow none to their mesh's own node. */
#ifndef WEFT_MEDIA_SCENE_FBX_SKINS_H
#define WEFT_MEDIA_SCENE_FBX_SKINS_H

#include "media/scene/assimp/fbx/motion.h"
#include "media/scene/assimp/pieces.h"

void fbx_add_influences(const fbx_object *geometry, piece_list *pieces, uint32_t point_count);

/* The skin of a geometry as one node shows it, or NONE. What is made of each joint's object is its fbx_node.
 */
int32_t fbx_add_skin(model *model, const fbx_object *geometry, const fbx_node *node);

#endif
