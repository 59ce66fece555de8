#ifndef WEFT_MEDIA_SCENE_GLTF_TEXTURES_H
#define WEFT_MEDIA_SCENE_GLTF_TEXTURES_H

#include "media/scene/gltf/document.h"

namespace gltf {

struct texture_use {
  int texture; /* or NONE */
  int uv_set;
  const Value &transform;
};

/* An image that the file holds becomes one of the model's pictures when a material first uses it. */
class textures {
public:
  textures(::model *model, document &file);

  /* The texture's `uv` is left as the file's number for the set. */
  void add(model_material *material, const char *role, const texture_use &use);

private:
  const char *name_image(int index);

  ::model *model;
  document &file;
  std::vector<const char *> names; /* by image */
};

} // namespace gltf

#endif
