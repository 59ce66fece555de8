/* What the scene's nodes hold. */
#ifndef WEFT_MEDIA_SCENE_GLTF_CONTENTS_H
#define WEFT_MEDIA_SCENE_GLTF_CONTENTS_H

#include "media/scene/gltf/meshes.h"
#include "media/scene/gltf/nodes.h"

namespace gltf {

/* Adds the parts, the cameras and the lights, in the order of their nodes. */
void read_contents(model *model, const document &file, const tree &tree, accessors &accessors,
                   meshes &meshes);

} // namespace gltf

#endif
