/* Skins and animations. */
#ifndef WEFT_MEDIA_SCENE_GLTF_MOTION_H
#define WEFT_MEDIA_SCENE_GLTF_MOTION_H

#include "media/scene/gltf/accessors.h"
#include "media/scene/gltf/nodes.h"

namespace gltf {

void read_skins(model *model, const document &file, const tree &tree, accessors &accessors);
void read_animations(model *model, const document &file, const tree &tree, accessors &accessors);

} // namespace gltf

#endif
