/* Where things are when no animation plays. */
#ifndef WEFT_MEDIA_SCENE_REST_H
#define WEFT_MEDIA_SCENE_REST_H

#include "media/scene/algebra.h"
#include "media/scene/model.h"

/* Each node's world matrix. */
const mat4 *rest_places(const model *model);

/* For each joint, what takes a vertex that it alone moves into the world. */
const mat4 *rest_joints(const model_skin *skin, const mat4 *places);

/* The positions under a node's weights and then, unless NULL, a skin's joints. The caller frees them. */
float *rest_positions(const model_primitive *primitive, const model_node *node, const mat4 *joints);

/* Whether most of its weight is on joints that mirror. */
bool rest_mirrors(const model_primitive *primitive, const mat4 *joints, uint32_t joint_count);

/* Widens each joint's box, in its own space, to hold the part's vertices that it moves, however they morph.
 */
void rest_widen_reach(const model *model, const model_part *part, box *reach);

#endif
