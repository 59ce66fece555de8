#include "media/scene/gltf/motion.h"

#include "media/scene/algebra.h"

#include <algorithm>

namespace gltf {

namespace {

/* Exporters write matrices that are not finite for bones of no size. */
const float *inverse_binds_of(const tinygltf::Skin &skin, accessors &accessors) {
  size_t count = skin.joints.size();
  mat4 *matrices = MODEL_NEW(mat4, count);
  std::fill_n(matrices, count, mat4_identity);
  if (skin.inverseBindMatrices == NONE)
    return reinterpret_cast<const float *>(matrices);
  array<float> given = accessors.floats(skin.inverseBindMatrices, 16, "inverse bind matrices");
  if (given.count < count)
    refuse("bad-file", "a skin has %zu joints, but %u inverse bind matrices", count, given.count);
  for (size_t i = 0; i < count; i++)
    if (all_finite(given.values + 16 * i, 16))
      matrices[i] = mat4_at(given.values, 16 * i);
    else
      warn_of("bad-file", "an inverse bind matrix that is not finite counts as the identity");
  return reinterpret_cast<const float *>(matrices);
}

/* NULL for a word that glTF lacks. */
const char *interpolation_of(const std::string &word) {
  return word == "LINEAR" ? "linear" : word == "STEP" ? "step" : word == "CUBICSPLINE" ? "cubic" : nullptr;
}

/* Floats in one of the values that a channel sets; 0 if there is nothing for it to set. */
uint32_t width_of(const std::string &path, const model_node &node) {
  if (path == "translation" || path == "scale")
    return 3;
  if (path == "rotation")
    return 4;
  if (path == "weights")
    return node.weight_count;
  warn_of("unsupported", "the animation of \"%s\" is left out", path.c_str());
  return 0;
}

model_channel read_keys(const tinygltf::AnimationSampler &sampler, const std::string &path, uint32_t width,
                        accessors &accessors) {
  array<float> times = accessors.floats(sampler.input, 1, "times");
  array<float> values = accessors.floats(sampler.output, path == "weights" ? 1 : width, path);
  model_channel made = {};
  made.path = keep(path);
  made.interpolation = interpolation_of(sampler.interpolation);
  made.key_count = times.count;
  made.value_count = (size_t)times.count * width * (sampler.interpolation == "CUBICSPLINE" ? 3 : 1);
  made.times = times.values;
  made.values = values.values;
  if ((size_t)values.count * values.width != made.value_count)
    refuse("bad-file", "an animation of %s has %u keys, and so needs %zu values, not %u", made.path,
           times.count, made.value_count / values.width, values.count);
  return made;
}

/* The model is of use even if one of its channels is not. */
bool is_playable(const model_channel &channel, const tinygltf::AnimationSampler &sampler) {
  if (!channel.interpolation)
    warn_of("unsupported", "a channel with the interpolation \"%s\" is left out",
            sampler.interpolation.c_str());
  else if (!all_finite(channel.times, channel.key_count) || !all_finite(channel.values, channel.value_count))
    warn_of("bad-file", "an animation's channel whose keys are not all finite is left out");
  else if (!std::is_sorted(channel.times, channel.times + channel.key_count))
    warn_of("bad-file", "an animation's channel whose times go backwards is left out");
  else
    return true;
  return false;
}

void add_channel(model *model, const tinygltf::AnimationSampler &sampler, const std::string &path,
                 uint32_t node, accessors &accessors) {
  uint32_t width = width_of(path, model->nodes.items[node]);
  if (!width)
    return;
  model_channel made = read_keys(sampler, path, width, accessors);
  made.node = node;
  if (!is_playable(made, sampler))
    return;
  if (path != "weights")
    split_matrix(&model->nodes.items[node]);
  *MODEL_ADD(model->animations.items[model->animations.count - 1].channels) = made;
}

/* Channels that are left out count too, so that the rest loop as they would with them. */
float duration_of(const tinygltf::Animation &animation, accessors &accessors) {
  float duration = 0;
  for (const tinygltf::AnimationChannel &channel : animation.channels) {
    array<float> times =
        accessors.floats(item(animation.samplers, channel.sampler, "animation sampler").input, 1, "times");
    if (times.count && std::isfinite(times.values[times.count - 1]))
      duration = std::max(duration, times.values[times.count - 1]);
  }
  return duration;
}

} // namespace

void read_skins(model *model, const document &file, const tree &tree, accessors &accessors) {
  for (const tinygltf::Skin &skin : file.json.skins) {
    uint32_t *joints = MODEL_NEW(uint32_t, skin.joints.size());
    for (size_t i = 0; i < skin.joints.size(); i++)
      joints[i] = item(tree.copies, skin.joints[i], "node").front();
    *MODEL_ADD(model->skins) = {(uint32_t)skin.joints.size(), joints, inverse_binds_of(skin, accessors)};
  }
}

void read_animations(model *model, const document &file, const tree &tree, accessors &accessors) {
  for (const tinygltf::Animation &animation : file.json.animations) {
    *MODEL_ADD(model->animations) = {keep(animation.name), duration_of(animation, accessors), {}};
    for (const tinygltf::AnimationChannel &channel : animation.channels) {
      /* With no node it belongs to an extension, of which the sieve has warned. */
      if (channel.target_node == NONE)
        continue;
      for (uint32_t node : item(tree.copies, channel.target_node, "node"))
        add_channel(model, animation.samplers[channel.sampler], channel.target_path, node, accessors);
    }
  }
}

} // namespace gltf
