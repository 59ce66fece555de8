#include "media/scene/gltf/attributes.h"

#include <algorithm>

namespace gltf {

namespace {

using attribute_map = std::map<std::string, int>;
using attribute_names = std::array<std::string, ATTRIBUTE_COUNT>;

/* The attributes of a primitive or of one of its targets, which are crossed off as they are read. */
struct source {
  attribute_map left;
  gltf::accessors &accessors;
  const draco_mesh &unpacked;

  array<float> take(const std::string &name) {
    auto taken = left.extract(name);
    if (taken.empty())
      return {};
    auto packed = unpacked.attributes.find(name);
    return packed != unpacked.attributes.end() ? packed->second : accessors.floats(taken.mapped());
  }
};

/* An exporter's spare elements do no harm. */
void check_count(const array<float> &found, uint32_t vertex_count, const std::string &name) {
  if (found.count < vertex_count)
    refuse("bad-file", "a primitive has %u vertices, but its %s is for %u", vertex_count, name.c_str(),
           found.count);
}

const float *with_width(const array<float> &found, uint32_t width, float filler) {
  float *values = MODEL_NEW(float, (size_t)found.count *width);
  for (size_t i = 0; i < found.count; i++)
    for (size_t k = 0; k < width; k++)
      values[i * width + k] = k < found.width ? found.values[i * found.width + k] : filler;
  return values;
}

/* A colour may lack its alpha, and some exporters give a tangent's delta a sign. */
const float *fitted(const array<float> &found, int kind, bool is_delta, const std::string &name) {
  uint32_t width = is_delta ? attribute_kinds[kind].delta_floats : attribute_kinds[kind].floats;
  if ((kind == ATTRIBUTE_COLOR || kind == ATTRIBUTE_TANGENT) && found.width != width && found.width >= 3 &&
      found.width <= 4)
    return with_width(found, width, is_delta ? 0 : 1);
  check_width(found.width, width, name);
  return found.values;
}

void take_values(const float *values[ATTRIBUTE_COUNT], source &source, const attribute_names &names,
                 uint32_t vertex_count, bool is_delta) {
  for (int kind = 0; kind < ATTRIBUTE_COUNT; kind++)
    if (array<float> found = source.take(names[kind]); found.values) {
      check_count(found, vertex_count, names[kind]);
      values[kind] = fitted(found, kind, is_delta, names[kind]);
    }
}

array<float> take_four(source &source, const std::string &name, uint32_t vertex_count) {
  array<float> found = source.take(name);
  if (!found.values)
    refuse("bad-file", "a primitive with joints has no %s", name.c_str());
  check_width(found.width, 4, name);
  check_count(found, vertex_count, name);
  return found;
}

/* What is no joint's number becomes one that no skin has, which matters only if it has weight. */
uint32_t joint_of(float number) {
  return number >= 0 && number < (float)INT32_MAX ? (uint32_t)number : INT32_MAX;
}

void take_influences(model_primitive &made, source &source) {
  size_t sets = 0;
  while (source.left.count("JOINTS_" + std::to_string(sets)))
    sets++;
  if (!sets)
    return;
  if (4 * sets > MOST_INFLUENCES)
    refuse("limit", "a vertex has over %d joints", MOST_INFLUENCES);
  made.influences = 4 * sets;
  uint32_t *joints = MODEL_NEW(uint32_t, 4 * sets * made.vertex_count);
  float *weights = MODEL_NEW(float, 4 * sets * made.vertex_count);
  for (size_t set = 0; set < sets; set++) {
    const float *own_joints = take_four(source, "JOINTS_" + std::to_string(set), made.vertex_count).values;
    const float *own_weights = take_four(source, "WEIGHTS_" + std::to_string(set), made.vertex_count).values;
    for (size_t i = 0; i < made.vertex_count; i++) {
      std::transform(own_joints + 4 * i, own_joints + 4 * i + 4, joints + 4 * (i * sets + set), joint_of);
      std::copy_n(own_weights + 4 * i, 4, weights + 4 * (i * sets + set));
    }
  }
  made.joints = joints;
  made.weights = weights;
}

void warn_of_rest(const source &source) {
  for (const auto &[name, accessor] : source.left)
    warn_of("unsupported", "the attribute %s is left out", name.c_str());
}

/* A set that no texture wants is still there for the user's shaders, in its own place. */
attribute_names names_for(const attribute_map &attributes, uv_sets sets) {
  attribute_names names = {"POSITION", "NORMAL", "TANGENT", "", "", "COLOR_0"};
  for (int place = 0; place < 2; place++) {
    std::string &name = names[ATTRIBUTE_UV + place];
    name = "TEXCOORD_" + std::to_string(sets[place] == NONE ? place : sets[place]);
    if (sets[place] != NONE && !attributes.count(name))
      warn_of("bad-file", "a primitive lacks the %s that its textures use, so they are out of place",
              name.c_str());
  }
  return names;
}

} // namespace

void read_attributes(model_primitive &made, const tinygltf::Primitive &primitive, accessors &accessors,
                     const draco_mesh &unpacked, uv_sets sets) {
  const attribute_names names = names_for(primitive.attributes, sets);
  source own = {primitive.attributes, accessors, unpacked};
  made.vertex_count = source(own).take("POSITION").count;
  take_values(made.attributes, own, names, made.vertex_count, false);
  take_influences(made, own);
  warn_of_rest(own);
  const draco_mesh none;
  model_target *targets = MODEL_NEW(model_target, primitive.targets.size());
  for (const attribute_map &attributes : primitive.targets) {
    source target = {attributes, accessors, none};
    take_values(targets[made.target_count++].deltas, target, names, made.vertex_count, true);
    warn_of_rest(target);
  }
  made.targets = targets;
}

} // namespace gltf
