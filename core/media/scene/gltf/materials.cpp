#include "media/scene/gltf/materials.h"

#include "media/scene/gltf/textures.h"

#include <algorithm>

namespace gltf {

namespace {

/* What an extension calls something, and what Weft does. */
struct renaming {
  const char *extension, *key, *name;
};

constexpr char CLEARCOAT[] = "KHR_materials_clearcoat", SHEEN[] = "KHR_materials_sheen",
               SPECULAR[] = "KHR_materials_specular", TRANSMISSION[] = "KHR_materials_transmission",
               GLOSSY[] = "KHR_materials_pbrSpecularGlossiness";

constexpr renaming FACTORS[] = {
    {CLEARCOAT, "clearcoatFactor", "clearcoat"},
    {CLEARCOAT, "clearcoatRoughnessFactor", "clearcoat_roughness"},
    {SHEEN, "sheenColorFactor", "sheen_color"},
    {SHEEN, "sheenRoughnessFactor", "sheen_roughness"},
    {SPECULAR, "specularFactor", "specular"},
    {SPECULAR, "specularColorFactor", "specular_color"},
    {TRANSMISSION, "transmissionFactor", "transmission"},
    {"KHR_materials_ior", "ior", "ior"},
    {GLOSSY, "diffuseFactor", "base_color"},
    {GLOSSY, "specularFactor", "specular_color"},
    {GLOSSY, "glossinessFactor", "glossiness"},
};

constexpr renaming TEXTURES[] = {
    {GLOSSY, "diffuseTexture", "base_color"},
    {GLOSSY, "specularGlossinessTexture", "specular_glossiness"},
    {CLEARCOAT, "clearcoatTexture", "clearcoat"},
    {CLEARCOAT, "clearcoatRoughnessTexture", "clearcoat_roughness"},
    {CLEARCOAT, "clearcoatNormalTexture", "clearcoat_normal"},
    {SHEEN, "sheenColorTexture", "sheen_color"},
    {SHEEN, "sheenRoughnessTexture", "sheen_roughness"},
    {SPECULAR, "specularTexture", "specular"},
    {SPECULAR, "specularColorTexture", "specular_color"},
    {TRANSMISSION, "transmissionTexture", "transmission"},
};

const Value &value_of(const tinygltf::Material &material, const renaming &row) {
  return field(extension(material.extensions, row.extension), row.key);
}

void set_factor(model_material *made, const char *name, const std::vector<double> &numbers,
                double times = 1) {
  float values[4];
  for (size_t i = 0; i < numbers.size(); i++)
    values[i] = (float)(numbers[i] * times);
  model_set_factor(made, name, values, numbers.size());
}

void set_factor_if_any(model_material *made, const char *name, const Value &value) {
  std::vector<double> numbers;
  for (const Value &element : elements(value))
    numbers.push_back(number(element, 0));
  if (value.IsNumber())
    numbers.push_back(number(value, 0));
  if (!numbers.empty())
    set_factor(made, name, numbers);
}

/* Beside specular and glossiness, metallic and roughness are only for readers that lack that extension. */
void read_factors(model_material *made, const tinygltf::Material &material) {
  const tinygltf::PbrMetallicRoughness &pbr = material.pbrMetallicRoughness;
  if (made->glossy) {
    set_factor(made, "specular_color", {1, 1, 1});
    set_factor(made, "glossiness", {1});
  } else {
    set_factor(made, "base_color", pbr.baseColorFactor);
    set_factor(made, "metallic", {pbr.metallicFactor});
    set_factor(made, "roughness", {pbr.roughnessFactor});
  }
  const Value &strength =
      field(extension(material.extensions, "KHR_materials_emissive_strength"), "emissiveStrength");
  set_factor(made, "emissive", material.emissiveFactor, number(strength, 1));
  set_factor(made, "normal_scale", {material.normalTexture.scale});
  set_factor(made, "occlusion_strength", {material.occlusionTexture.strength});
  set_factor(made, "alpha_cutoff", {material.alphaCutoff});
  for (const renaming &row : FACTORS)
    set_factor_if_any(made, row.name, value_of(material, row));
  const Value &coat_normal = field(extension(material.extensions, CLEARCOAT), "clearcoatNormalTexture");
  set_factor_if_any(made, "clearcoat_normal_scale", field(coat_normal, "scale"));
}

template <typename info> texture_use use_of(const info &texture) {
  return {texture.index, texture.texCoord, extension(texture.extensions, "KHR_texture_transform")};
}

texture_use use_of(const Value &texture) {
  return {integer(field(texture, "index"), NONE), integer(field(texture, "texCoord"), 0),
          field(field(texture, "extensions"), "KHR_texture_transform")};
}

void read_textures(model_material *made, const tinygltf::Material &material, textures &textures) {
  if (!made->glossy) {
    textures.add(made, "base_color", use_of(material.pbrMetallicRoughness.baseColorTexture));
    textures.add(made, "metallic_roughness", use_of(material.pbrMetallicRoughness.metallicRoughnessTexture));
  }
  textures.add(made, "normal", use_of(material.normalTexture));
  textures.add(made, "occlusion", use_of(material.occlusionTexture));
  textures.add(made, "emissive", use_of(material.emissiveTexture));
  for (const renaming &row : TEXTURES)
    textures.add(made, row.name, use_of(value_of(material, row)));
}

/* Sets 0 and 1 keep their places, and a higher one takes a place that is left. A texture that finds none
 * goes. */
uv_sets fit_uv_sets(model_material *made) {
  uv_sets sets = {NONE, NONE};
  for (uint32_t i = 0; i < made->textures.count; i++)
    if (uint32_t set = made->textures.items[i].uv; set < 2)
      sets[set] = (int)set;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < made->textures.count; i++) {
    model_texture texture = made->textures.items[i];
    int set = (int)texture.uv;
    auto place = std::find(sets.rbegin(), sets.rend(), set);
    place = place == sets.rend() ? std::find(sets.rbegin(), sets.rend(), NONE) : place;
    if (place == sets.rend()) {
      warn_of("unsupported",
              "the %s texture that uses TEXCOORD_%d is left out, as a material may use two sets",
              texture.role, set);
      continue;
    }
    *place = set;
    texture.uv = &*place - sets.data();
    made->textures.items[kept++] = texture;
  }
  made->textures.count = kept;
  return sets;
}

/* With its map left out, the whole surface would glow, or be clear. */
void drop_unmapped_effects(model_material *made, const tinygltf::Material &material) {
  if (material.emissiveTexture.index != NONE && !model_find_texture(made, "emissive"))
    set_factor(made, "emissive", {0, 0, 0});
  const Value &map = field(extension(material.extensions, TRANSMISSION), "transmissionTexture");
  if (map.IsObject() && !model_find_texture(made, "transmission"))
    set_factor(made, "transmission", {0});
}

const char *alpha_of(const tinygltf::Material &material) {
  const std::string &mode = material.alphaMode;
  if (mode != "OPAQUE" && mode != "MASK" && mode != "BLEND")
    warn_of("bad-file", "the alpha mode \"%s\" is not glTF's, and counts as OPAQUE", mode.c_str());
  return mode == "MASK" ? "mask" : mode == "BLEND" ? "blend" : "opaque";
}

} // namespace

std::vector<uv_sets> read_materials(model *model, document &file) {
  textures textures(model, file);
  std::vector<uv_sets> sets;
  for (const tinygltf::Material &material : file.json.materials) {
    model_material *made = model_add_material(model, keep(material.name));
    made->alpha = alpha_of(material);
    made->double_sided = material.doubleSided;
    made->unlit = material.extensions.count("KHR_materials_unlit");
    made->glossy = material.extensions.count(GLOSSY);
    read_factors(made, material);
    read_textures(made, material, textures);
    sets.push_back(fit_uv_sets(made));
    drop_unmapped_effects(made, material);
  }
  for (const Value &variant :
       elements(field(extension(file.json.extensions, "KHR_materials_variants"), "variants")))
    *MODEL_ADD(model->variants) = keep(text(field(variant, "name")));
  return sets;
}

} // namespace gltf
