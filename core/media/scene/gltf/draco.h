/* KHR_draco_mesh_compression. */
#ifndef WEFT_MEDIA_SCENE_GLTF_DRACO_H
#define WEFT_MEDIA_SCENE_GLTF_DRACO_H

#include "media/scene/gltf/accessors.h"

namespace gltf {

struct draco_mesh {
  array<uint32_t> indices; /* of triangles; none for a cloud of points */
  std::map<std::string, array<float>> attributes;
};

/* Empty if the primitive is not compressed. */
draco_mesh unpack_draco(document &file, const tinygltf::Primitive &primitive);

} // namespace gltf

#endif
