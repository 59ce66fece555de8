/* The types of the properties that Weft reads. */
#ifndef WEFT_MEDIA_SCENE_GLTF_PROPERTIES_H
#define WEFT_MEDIA_SCENE_GLTF_PROPERTIES_H

#include <string_view>
#include <vector>

namespace gltf {

enum class shape { unread, index, size, number, boolean, text, name, object, attributes, extensions };

struct property {
  gltf::shape shape = shape::unread;
  bool is_list = false;
  unsigned length = 0; /* of a list; 0 for any */
};

/* An object's `owner` is the key that it, or the list that it is in, has. The root's is empty. */
property property_of(std::string_view owner, std::string_view key);

/* Those of an object's required keys whose lack tinygltf would pass over. */
const std::vector<const char *> &required_keys(std::string_view owner);

} // namespace gltf

#endif
