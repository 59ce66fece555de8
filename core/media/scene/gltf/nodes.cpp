#include "media/scene/gltf/nodes.h"

#include "media/scene/algebra.h"

#include <algorithm>

namespace gltf {

namespace {

void set_weights(model_node *made, const tinygltf::Node &node, const tinygltf::Mesh &mesh) {
  size_t count = 0;
  for (const tinygltf::Primitive &primitive : mesh.primitives)
    count = std::max(count, primitive.targets.size());
  std::vector<double> weights = node.weights.empty() ? mesh.weights : node.weights;
  weights.resize(count);
  made->weights = count ? keep(weights) : nullptr;
  made->weight_count = count;
}

void add_node(model *model, const document &file, const tinygltf::Node &node, int32_t parent) {
  if (model->nodes.count == MOST_NODES)
    refuse("limit", "it has over 1,000,000 nodes");
  model_node *made = model_add_node(model, keep(node.name), parent);
  made->matrix = node.matrix.empty() ? nullptr : keep(node.matrix);
  std::copy(node.translation.begin(), node.translation.end(), made->translation);
  std::copy(node.scale.begin(), node.scale.end(), made->scale);
  std::copy(node.rotation.begin(), node.rotation.end(), made->rotation);
  if (node.mesh != NONE)
    set_weights(made, node, item(file.json.meshes, node.mesh, "mesh"));
}

bool hides(const tinygltf::Node &node) {
  const Value &visible = field(extension(node.extensions, "KHR_node_visibility"), "visible");
  return visible.IsBool() && !visible.Get<bool>();
}

/* With no recursion, as a chain of nodes may be very long. */
class walker {
public:
  walker(::model *model, const document &file) : model(model), file(file), is_on_way(file.json.nodes.size()) {
    found.copies.resize(file.json.nodes.size());
  }

  void walk(int root, bool is_in_scene) {
    enter(root, is_in_scene);
    while (!way.empty()) {
      step &last = way.back();
      const std::vector<int> &children = file.json.nodes[last.source].children;
      if (last.next_child < children.size()) {
        enter(children[last.next_child++], is_in_scene);
      } else {
        is_on_way[last.source] = false;
        way.pop_back();
      }
    }
  }

  tree found;

private:
  struct step {
    int source;
    int32_t made;
    size_t next_child;
    bool is_visible;
  };

  void enter(int source, bool is_in_scene) {
    const tinygltf::Node &node = item(file.json.nodes, source, "node");
    if (is_on_way[source])
      refuse("bad-file", "its node %d is its own ancestor", source);
    if (!found.copies[source].empty() && !is_in_scene)
      return;
    if (!found.copies[source].empty())
      warn_of("bad-file", "a node is in the scene more than once, which glTF forbids; it is shown each time");
    step next = {source, (int32_t)model->nodes.count, 0,
                 (way.empty() || way.back().is_visible) && !hides(node)};
    add_node(model, file, node, way.empty() ? NONE : way.back().made);
    found.copies[source].push_back(next.made);
    if (is_in_scene)
      found.scene.push_back({source, next.is_visible});
    is_on_way[source] = true;
    way.push_back(next);
  }

  ::model *model;
  const document &file;
  std::vector<step> way;
  std::vector<bool> is_on_way;
};

std::vector<int> nodes_with_no_parent(const tinygltf::Model &json) {
  std::vector<bool> is_child(json.nodes.size());
  for (const tinygltf::Node &node : json.nodes)
    for (int child : node.children) {
      check_index(child, is_child.size(), "node");
      is_child[child] = true;
    }
  std::vector<int> roots;
  for (size_t i = 0; i < is_child.size(); i++)
    if (!is_child[i])
      roots.push_back((int)i);
  return roots;
}

/* A file may be a library of nodes, or of meshes alone, and then it shows them all. */
std::vector<int> roots_of_scene(tinygltf::Model &json) {
  if (json.nodes.empty() && json.scenes.empty())
    for (size_t i = 0; i < json.meshes.size(); i++)
      json.nodes.emplace_back().mesh = (int)i;
  if (json.scenes.empty())
    return nodes_with_no_parent(json);
  int chosen = std::max(json.defaultScene, 0);
  const std::vector<int> &roots = item(json.scenes, chosen, "scene").nodes;
  for (const tinygltf::Scene &other : json.scenes)
    if (!other.nodes.empty() && other.nodes != roots)
      warn_of("unsupported", "of its %zu scenes, all but number %d are left out", json.scenes.size(), chosen);
  return roots;
}

/* By the largest of its four parts, each of which the diagonal gives. */
std::vector<double> quaternion_of(vec3 x, vec3 y, vec3 z) {
  const std::vector<double> multiples[] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                           {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                           {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                           {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
  size_t best = 3;
  for (size_t i = 0; i < 3; i++)
    best = multiples[i][i] > multiples[best][best] ? i : best;
  return multiples[best];
}

void set_unit_rotation(model_node *node, const std::vector<double> &parts) {
  double length = std::hypot(std::hypot(parts[0], parts[1]), std::hypot(parts[2], parts[3]));
  for (size_t i = 0; i < 4 && length > 0; i++)
    node->rotation[i] = (float)(parts[i] / length);
}

} // namespace

tree read_nodes(model *model, document &file) {
  std::vector<int> roots = roots_of_scene(file.json);
  walker walker(model, file);
  for (int root : roots)
    walker.walk(root, true);
  for (int root : nodes_with_no_parent(file.json))
    walker.walk(root, false);
  for (size_t i = 0; i < file.json.nodes.size(); i++)
    walker.walk((int)i, false); /* any that are left lie on a cycle, or hang from one */
  return std::move(walker.found);
}

void split_matrix(model_node *node) {
  if (!node->matrix)
    return;
  mat4 matrix = mat4_at(node->matrix, 0);
  vec3 axes[3];
  for (size_t i = 0; i < 3; i++) {
    vec3 column = vec3_at(matrix.at, 4 * i);
    axes[i] =
        vec3_times(vec3_unit(column, vec3_at(mat4_identity.at, 4 * i)), !i && mat4_mirrors(&matrix) ? -1 : 1);
    node->scale[i] = vec3_dot(column, axes[i]);
  }
  set_unit_rotation(node, quaternion_of(axes[0], axes[1], axes[2]));
  std::copy_n(matrix.at + 12, 3, node->translation);
  node->matrix = nullptr;
}

} // namespace gltf
