#include "media/scene/gltf/properties.h"

#include <unordered_map>

namespace gltf {

namespace {

struct family {
  gltf::property property;
  std::vector<std::string_view> keys;
};

/* Most keys mean the same wherever they are. */
const family FAMILIES[] = {
    {{shape::index}, {"buffer",    "bufferView", "camera",   "componentType",
                      "index",     "indices",    "input",    "inverseBindMatrices",
                      "light",     "magFilter",  "material", "mesh",
                      "minFilter", "mode",       "node",     "output",
                      "sampler",   "scene",      "skin",     "source",
                      "texCoord",  "wrapS",      "wrapT"}},
    {{shape::index, true}, {"children", "joints"}},
    {{shape::size}, {"byteLength", "byteOffset", "byteStride", "count"}},
    {{shape::number},
     {"alphaCutoff",
      "aspectRatio",
      "clearcoatFactor",
      "clearcoatRoughnessFactor",
      "emissiveStrength",
      "glossinessFactor",
      "innerConeAngle",
      "intensity",
      "ior",
      "metallicFactor",
      "outerConeAngle",
      "range",
      "rotation",
      "roughnessFactor",
      "scale",
      "sheenRoughnessFactor",
      "specularFactor",
      "strength",
      "transmissionFactor",
      "xmag",
      "yfov",
      "ymag",
      "zfar",
      "znear"}},
    {{shape::number, true}, {"weights"}},
    {{shape::number, true, 2}, {"offset"}},
    {{shape::number, true, 3},
     {"color", "emissiveFactor", "sheenColorFactor", "specularColorFactor", "translation"}},
    {{shape::number, true, 4}, {"baseColorFactor", "diffuseFactor"}},
    {{shape::number, true, 16}, {"matrix"}},
    {{shape::boolean}, {"doubleSided", "normalized", "visible"}},
    {{shape::text}, {"alphaMode", "filter", "interpolation", "path", "type"}},
    {{shape::name}, {"name"}},
    {{shape::object},
     {"orthographic", "pbrMetallicRoughness", "perspective", "sparse", "spot", "target", "values"}},
    {{shape::object, true},
     {"accessors", "animations", "bufferViews", "cameras", "channels", "lights", "mappings", "materials",
      "meshes", "nodes", "primitives", "samplers", "scenes", "skins", "textures", "variants"}},
    {{shape::attributes}, {"attributes"}},
    {{shape::attributes, true}, {"targets"}},
    {{shape::extensions}, {"extensions"}},
};

struct exception_row {
  std::string_view owner, key;
  gltf::property property;
};

constexpr exception_row EXCEPTIONS[] = {
    {"EXT_meshopt_compression", "mode", {shape::text}},
    {"KHR_materials_pbrSpecularGlossiness", "specularFactor", {shape::number, true, 3}},
    {"KHR_meshopt_compression", "mode", {shape::text}},
    {"KHR_texture_transform", "scale", {shape::number, true, 2}},
    {"bufferViews", "target", {shape::unread}},
    {"mappings", "variants", {shape::index, true}},
    {"nodes", "rotation", {shape::number, true, 4}},
    {"nodes", "scale", {shape::number, true, 3}},
    {"scenes", "nodes", {shape::index, true}},
    {"sparse", "indices", {shape::object}},
};

bool is_texture(std::string_view key) {
  return key.size() > 7 && key.substr(key.size() - 7) == "Texture";
}

std::unordered_map<std::string_view, property> index_families() {
  std::unordered_map<std::string_view, property> by_key;
  for (const family &family : FAMILIES)
    for (std::string_view key : family.keys)
      by_key[key] = family.property;
  return by_key;
}

} // namespace

property property_of(std::string_view owner, std::string_view key) {
  static const auto by_key = index_families();
  for (const exception_row &row : EXCEPTIONS)
    if (row.key == key && row.owner == owner)
      return row.property;
  auto found = by_key.find(key);
  return found != by_key.end() ? found->second : property{is_texture(key) ? shape::object : shape::unread};
}

const std::vector<const char *> &required_keys(std::string_view owner) {
  static const std::vector<const char *> none,
      of_texture = {"index"}, of_meshopt = {"buffer", "byteLength", "byteStride", "count", "mode"};
  static const std::unordered_map<std::string_view, std::vector<const char *>> by_owner = {
      {"EXT_meshopt_compression", of_meshopt},
      {"KHR_draco_mesh_compression", {"attributes", "bufferView"}},
      {"KHR_meshopt_compression", of_meshopt},
      {"channels", {"sampler", "target"}},
      {"mappings", {"material"}},
      {"primitives", {"attributes"}},
      {"skins", {"joints"}},
      {"target", {"path"}},
      {"variants", {"name"}},
  };
  auto found = by_owner.find(owner);
  return found != by_owner.end() ? found->second : is_texture(owner) ? of_texture : none;
}

} // namespace gltf
