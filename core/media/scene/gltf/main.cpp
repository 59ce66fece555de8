/* The front end for glTF 2.0. */
#include "media/scene/gltf/contents.h"
#include "media/scene/gltf/motion.h"

namespace {

void read_parts(model *model, gltf::document &file) {
  gltf::accessors accessors(file);
  gltf::meshes meshes(model, file, accessors, read_materials(model, file));
  gltf::tree tree = read_nodes(model, file);
  read_skins(model, file, tree, accessors);
  read_contents(model, file, tree, accessors, meshes);
  read_animations(model, file, tree, accessors);
}

void read_gltf(model *model, const char *path) {
  try {
    static gltf::document file(path); /* taking it apart would only cost time */
    read_parts(model, file);
  } catch (const std::bad_alloc &) {
    refuse_memory();
  } catch (const std::exception &problem) {
    refuse("bad-file", "%s", problem.what());
  }
}

} // namespace

int main(int count, char **arguments) {
  return reader_main(count, arguments, read_gltf);
}
