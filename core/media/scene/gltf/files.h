/* The bytes of a glTF: its own file, and those that its URIs stand for. They last until the program ends. */
#ifndef WEFT_MEDIA_SCENE_GLTF_FILES_H
#define WEFT_MEDIA_SCENE_GLTF_FILES_H

#include <string>
#include <string_view>

namespace gltf {

using bytes = std::string_view;

struct container {
  bytes json, binary;
};

/* Reads a GLB or plain JSON, whichever the file holds. */
container open_container(const char *path);

bool is_data_uri(std::string_view uri);

/* The path, from the model's folder, that any other URI names. */
std::string path_of_uri(std::string_view uri, const std::string &folder);

/* What a URI holds, or the file that it names. */
bytes read_uri(std::string_view uri, const std::string &folder);

} // namespace gltf

#endif
