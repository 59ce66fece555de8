#ifndef WEFT_MEDIA_SCENE_GLTF_MATERIALS_H
#define WEFT_MEDIA_SCENE_GLTF_MATERIALS_H

#include "media/scene/gltf/document.h"

#include <array>

namespace gltf {

/* For each of Weft's two sets of texture coordinates, the n of the TEXCOORD_n that a material's textures want
 * in it, or NONE. */
using uv_sets = std::array<int, 2>;

/* Adds each material, with the pictures that they use, and the names of the variants. */
std::vector<uv_sets> read_materials(model *model, document &file);

} // namespace gltf

#endif
