#ifndef WEFT_MEDIA_SCENE_GLTF_ATTRIBUTES_H
#define WEFT_MEDIA_SCENE_GLTF_ATTRIBUTES_H

#include "media/scene/gltf/draco.h"
#include "media/scene/gltf/materials.h"

namespace gltf {

/* Gives `made` the vertices of a primitive that has positions, with their joints and morph targets. */
void read_attributes(model_primitive &made, const tinygltf::Primitive &primitive, accessors &accessors,
                     const draco_mesh &unpacked, uv_sets sets);

} // namespace gltf

#endif
