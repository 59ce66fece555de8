#include "media/scene/gltf/contents.h"

#include "media/scene/algebra.h"

#include <algorithm>

namespace gltf {

namespace {

struct instances {
  const mat4 *matrices; /* NULL for a node that shows its mesh just once */
  uint32_t count;
};

array<float> instance_attribute(const Value &attributes, const char *name, uint32_t width,
                                accessors &accessors) {
  int index = integer(field(attributes, name), NONE);
  return index == NONE ? array<float>{} : accessors.floats(index, width, name);
}

uint32_t count_instances(const Value &attributes, const document &file) {
  size_t count = SIZE_MAX;
  for (const auto &[name, index] : attributes.Get<Value::Object>()) {
    size_t own = item(file.json.accessors, integer(index, NONE), "accessor").count;
    if (count != SIZE_MAX && own != count)
      refuse("bad-file", "a node has %zu instances, but its %s is for %zu", count, name.c_str(), own);
    if (name != "TRANSLATION" && name != "ROTATION" && name != "SCALE")
      warn_of("unsupported", "the instances' attribute %s is left out", name.c_str());
    count = own;
  }
  if (count > MOST_PARTS)
    refuse_parts();
  return count;
}

instances instances_of(const tinygltf::Node &node, const document &file, accessors &accessors) {
  const Value &attributes = field(extension(node.extensions, "EXT_mesh_gpu_instancing"), "attributes");
  if (!attributes.IsObject())
    return {nullptr, 1};
  if (node.skin != NONE) {
    warn_of("unsupported", "EXT_mesh_gpu_instancing is left out where a node also has a skin");
    return {nullptr, 1};
  }
  uint32_t count = count_instances(attributes, file);
  const float *moves = instance_attribute(attributes, "TRANSLATION", 3, accessors).values,
              *turns = instance_attribute(attributes, "ROTATION", 4, accessors).values,
              *scales = instance_attribute(attributes, "SCALE", 3, accessors).values;
  static const float origin[3] = {}, upright[] = {0, 0, 0, 1}, whole[] = {1, 1, 1};
  mat4 *matrices = MODEL_NEW(mat4, count);
  for (size_t i = 0; i < count; i++)
    matrices[i] = mat4_compose(moves ? moves + 3 * i : origin, turns ? turns + 4 * i : upright,
                               scales ? scales + 3 * i : whole);
  return {matrices, count};
}

void add_parts(model *model, uint32_t node, int skin, const std::vector<uint32_t> &primitives,
               instances instances) {
  if (skin != NONE)
    check_index(skin, model->skins.count, "skin");
  for (uint32_t primitive : primitives)
    for (uint32_t i = 0; i < instances.count; i++) {
      model_part *part = model_add_part(model, primitive, node);
      part->skin = skin;
      part->instance = instances.matrices ? instances.matrices[i].at : nullptr;
    }
}

model_camera lens_of(const tinygltf::Camera &camera, int index) {
  model_camera made = {};
  if (camera.type == "perspective") {
    made.fov = (float)camera.perspective.yfov;
    made.aspect = (float)camera.perspective.aspectRatio;
    made.near = (float)camera.perspective.znear;
    made.far = (float)camera.perspective.zfar;
  } else {
    made.width = 2 * (float)std::abs(camera.orthographic.xmag);
    made.height = 2 * (float)std::abs(camera.orthographic.ymag);
    made.aspect = made.height > 0 ? made.width / made.height : 0;
    made.near = (float)camera.orthographic.znear;
    made.far = (float)camera.orthographic.zfar;
  }
  if (!(made.fov > 0 && made.fov < M_PI && made.near > 0) && made.aspect * made.width == 0)
    warn_of("bad-file", "its camera %d has a lens that can show nothing", index);
  return made;
}

/* Artists name the node; what it holds often has only an exporter's name. */
const char *name_for(const document &file, const tinygltf::Node &node, const std::string &own) {
  if (node.name.empty() && own.empty())
    return model_text("nodes[%td]", &node - file.json.nodes.data());
  return keep(node.name.empty() ? own : node.name);
}

void add_camera(model *model, const document &file, const tinygltf::Node &node, uint32_t index) {
  const tinygltf::Camera &camera = item(file.json.cameras, node.camera, "camera");
  model_camera made = lens_of(camera, node.camera);
  made.name = name_for(file, node, camera.name);
  made.node = index;
  *MODEL_ADD(model->cameras) = made;
}

void add_light(model *model, const document &file, const tinygltf::Node &node, uint32_t index,
               int light_index) {
  const tinygltf::Light &light = item(file.json.lights, light_index, "light");
  if (light.type != "directional" && light.type != "point" && light.type != "spot") {
    warn_of("unsupported", "a light of the type \"%s\" is left out", light.type.c_str());
    return;
  }
  model_light *made = MODEL_ADD(model->lights);
  made->name = name_for(file, node, light.name);
  made->node = index;
  made->kind = keep(light.type);
  std::fill_n(made->color, 3, 1);
  std::copy(light.color.begin(), light.color.end(), made->color);
  made->intensity = (float)light.intensity;
  made->range = light.type == "directional" ? 0 : (float)light.range;
  made->inner_angle = (float)light.spot.innerConeAngle;
  made->outer_angle = (float)light.spot.outerConeAngle;
}

} // namespace

void read_contents(model *model, const document &file, const tree &tree, accessors &accessors,
                   meshes &meshes) {
  for (uint32_t i = 0; i < tree.scene.size(); i++) {
    const tinygltf::Node &node = file.json.nodes[tree.scene[i].source];
    int light = integer(field(extension(node.extensions, "KHR_lights_punctual"), "light"), NONE);
    if (node.mesh != NONE && tree.scene[i].is_visible)
      add_parts(model, i, node.skin, meshes.primitives_of(node.mesh), instances_of(node, file, accessors));
    if (light != NONE && tree.scene[i].is_visible)
      add_light(model, file, node, i, light);
    if (node.camera != NONE)
      add_camera(model, file, node, i);
  }
}

} // namespace gltf
