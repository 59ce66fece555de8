#ifndef WEFT_MEDIA_SCENE_GLTF_MESHES_H
#define WEFT_MEDIA_SCENE_GLTF_MESHES_H

#include "media/scene/gltf/accessors.h"
#include "media/scene/gltf/materials.h"

#include <optional>

namespace gltf {

/* A mesh is decoded when a node first shows it. */
class meshes {
public:
  meshes(::model *model, document &file, gltf::accessors &accessors, std::vector<uv_sets> sets_by_material);

  /* The model's primitives that the mesh has become. */
  const std::vector<uint32_t> &primitives_of(int mesh);

private:
  uv_sets choose_materials(model_primitive &made, const tinygltf::Primitive &primitive);
  model_primitive read_primitive(const tinygltf::Primitive &primitive);

  ::model *model;
  document &file;
  gltf::accessors &accessors;
  std::vector<uv_sets> sets_by_material;
  std::vector<std::optional<std::vector<uint32_t>>> read; /* by mesh */
};

} // namespace gltf

#endif
