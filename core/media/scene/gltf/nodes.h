/* The tree of nodes. */
#ifndef WEFT_MEDIA_SCENE_GLTF_NODES_H
#define WEFT_MEDIA_SCENE_GLTF_NODES_H

#include "media/scene/gltf/document.h"

namespace gltf {

struct scene_node {
  int source; /* the file's index for it */
  bool is_visible;
};

struct tree {
  std::vector<scene_node> scene; /* the model's first nodes */
  std::vector<std::vector<uint32_t>>
      copies; /* for each of the file's nodes, the model's: one, in a valid file */
};

/* Adds the scene's nodes, depth first, and then the others, which a skin may still name. */
tree read_nodes(model *model, document &file);

/* Gives a node that has a matrix the translation, rotation and scale that an animation can change. */
void split_matrix(model_node *node);

} // namespace gltf

#endif
