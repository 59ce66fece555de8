/* Blend shapes, as morph targets. A channel has one percentage, and a shape for each of some steps of it. */
#ifndef WEFT_MEDIA_SCENE_FBX_SHAPES_H
#define WEFT_MEDIA_SCENE_FBX_SHAPES_H

#include "media/scene/assimp/fbx/take.h"
#include "media/scene/assimp/pieces.h"

void fbx_add_targets(const fbx_file *file, const fbx_object *geometry, piece_list *pieces,
                     uint32_t point_count);

/* Gives a node the weights that the geometry has at rest. */
void fbx_set_weights(model_node *node, const fbx_object *geometry);

void fbx_animate_weights(const model *model, model_animation *animation, const fbx_take *take,
                         const fbx_object *geometry, uint32_t node);

#endif
