/* Where a node is under its parent. FBX has a chain of pivots, offsets and rotations, which comes to one
 * translation, rotation and scale. */
#ifndef WEFT_MEDIA_SCENE_FBX_MOTION_H
#define WEFT_MEDIA_SCENE_FBX_MOTION_H

#include "media/scene/algebra.h"
#include "media/scene/assimp/fbx/take.h"

/* What a node does with its parent's scale, in the order of FBX's InheritType. */
typedef enum fbx_inheritance { FBX_SCALES_OWN_AXES, FBX_SCALES_AS_USUAL, FBX_IGNORES_SCALE } fbx_inheritance;

/* One that does not scale as usual is two of the model's nodes. The first undoes its parent's scale. */
typedef struct fbx_node {
  const fbx_object *object;
  const struct fbx_node *parent;
  uint32_t index; /* of the model's node that its children and meshes are under */
  fbx_inheritance inheritance;
  bool may_scale, may_stretch; /* in any take; to stretch is to scale unevenly */
  struct fbx_motion *motion;   /* in the take that was last added */
} fbx_node;

/* `parent` is NULL for one under the model's first node. */
fbx_node *fbx_add_node(model *model, const fbx_file *file, const fbx_object *object, const fbx_node *parent);

/* A node's parent must have been given the take before it. */
void fbx_animate_node(const model *model, model_animation *animation, const fbx_take *take, fbx_node *node);

/* Whether a take can change that property of a node. */
bool fbx_is_motion(const char *property);

/* The matrix that applies to a node's own meshes and not to its children, or NULL. */
const mat4 *fbx_geometric_matrix(const fbx_object *object);

#endif
