/* Accessors, as arrays of floats or of whole numbers with no gaps. */
#ifndef WEFT_MEDIA_SCENE_GLTF_ACCESSORS_H
#define WEFT_MEDIA_SCENE_GLTF_ACCESSORS_H

#include "media/scene/gltf/document.h"

namespace gltf {

template <typename type> struct array {
  const type *values = nullptr;
  uint32_t count = 0; /* of elements */
  uint32_t width = 0; /* numbers in each */
};

/* Elements as a file stores them. */
struct stored {
  const char *data; /* NULL if all are zero */
  uint32_t count, width;
  size_t stride;
  int component_type;
  bool normalized;
};

array<float> to_floats(const stored &stored);

/* Refuses an accessor unless its elements have `width` numbers. `use` is such as "POSITION". */
void check_width(uint32_t found, uint32_t width, const std::string &use);

/* Each accessor is decoded once, and one that needs no decoding is left where it lies. */
class accessors {
public:
  explicit accessors(document &file);

  array<float> floats(int index);
  array<float> floats(int index, uint32_t width, const std::string &use);
  array<uint32_t> indices(int index);

private:
  document &file;
  std::vector<array<float>> as_floats;
  std::vector<array<uint32_t>> as_indices;
};

} // namespace gltf

#endif
