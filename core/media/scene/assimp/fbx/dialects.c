#include "media/scene/assimp/fbx/dialects.h"

#include "base/error.h"

/* A specular colour of a half is the usual 4 percent. */
static const fbx_term phong[] = {
    {.role = "base_color", .value = "DiffuseColor", .map = "DiffuseColor", .weight = "DiffuseFactor"},
    {.role = "emissive", .value = "EmissiveColor", .map = "EmissiveColor", .weight = "EmissiveFactor"},
    {.role = "specular_color",
     .value = "SpecularColor",
     .map = "SpecularColor",
     .weight = "SpecularFactor",
     .times = 2},
    {.role = "opacity", .map = "TransparentColor"},
    {.role = "opacity", .map = "TransparencyFactor"},
    {.role = "glossiness", .map = "ShininessExponent"},
    {.role = "normal", .map = "NormalMap"},
    {.role = "height", .map = "Bump", .weight = "BumpFactor"},
    {0},
};

static const fbx_term blender[] = {
    {.role = "base_color", .value = "DiffuseColor", .map = "DiffuseColor", .weight = "DiffuseFactor"},
    {.role = "emissive", .value = "EmissiveColor", .map = "EmissiveColor", .weight = "EmissiveFactor"},
    {.role = "specular_color", .value = "SpecularFactor", .map = "SpecularFactor", .times = 4},
    {.role = "metallic", .value = "ReflectionFactor", .map = "ReflectionFactor"},
    {.role = "opacity", .map = "TransparencyFactor"},
    {.role = "opacity", .map = "TransparentColor"},
    {.role = "roughness", .map = "ShininessExponent"},
    {.role = "normal", .map = "NormalMap", .weight = "BumpFactor"},
    {.role = "height", .map = "Bump", .weight = "BumpFactor"},
    {0},
};

/* Maya's own, and Arnold's. */
static const fbx_term standard_surface[] = {
    {.role = "base_color", .value = "baseColor", .map = "baseColor", .weight = "base"},
    {.role = "emissive", .value = "emissionColor", .map = "emissionColor", .weight = "emission"},
    {.role = "metallic", .value = "metalness", .map = "metalness"},
    {.role = "roughness", .value = "specularRoughness", .map = "specularRoughness"},
    {.role = "specular", .value = "specular"},
    {.role = "specular_color", .value = "specularColor", .map = "specularColor"},
    {.role = "ior", .value = "specularIOR"},
    {.role = "transmission", .value = "transmission", .map = "transmission"},
    {.role = "clearcoat", .value = "coat", .map = "coat"},
    {.role = "clearcoat_roughness", .value = "coatRoughness", .map = "coatRoughness"},
    {.role = "clearcoat_normal", .map = "coatNormal"},
    {.role = "sheen_color", .value = "sheenColor", .map = "sheenColor", .weight = "sheen"},
    {.role = "sheen_roughness", .value = "sheenRoughness"},
    {.role = "opacity", .value = "opacity", .map = "opacity"},
    {.role = "height", .map = "normalCamera"},
    {0},
};

static const fbx_term stingray[] = {
    {.role = "base_color", .value = "base_color", .map = "TEX_color_map"},
    {.role = "emissive", .value = "emissive", .map = "TEX_emissive_map", .weight = "emissive_intensity"},
    {.role = "metallic", .value = "metallic", .map = "TEX_metallic_map"},
    {.role = "roughness", .value = "roughness", .map = "TEX_roughness_map"},
    {.role = "opacity", .map = "TEX_color_map", .enabled = "use_opacity_map"},
    {.role = "opacity", .value = "opacity"},
    {.role = "normal", .map = "TEX_normal_map"},
    {.role = "occlusion", .map = "TEX_ao_map"},
    {0},
};

static const fbx_term max_physical[] = {
    {.role = "base_color", .value = "base_color", .map = "base_color_map", .weight = "base_weight"},
    {.role = "emissive", .value = "emit_color", .map = "emit_color_map", .weight = "emission"},
    {.role = "metallic", .value = "metalness", .map = "metalness_map"},
    {.role = "roughness", .value = "roughness", .map = "roughness_map", .inverted = "roughness_inv"},
    {.role = "specular", .value = "reflectivity"},
    {.role = "specular_color", .value = "refl_color", .map = "refl_color_map"},
    {.role = "ior", .value = "trans_ior"},
    {.role = "transmission", .value = "transparency", .map = "transparency_map"},
    {.role = "clearcoat", .value = "coating", .map = "coat_map"},
    {.role = "clearcoat_roughness",
     .value = "coat_roughness",
     .map = "coat_rough_map",
     .inverted = "coat_roughness_inv"},
    {.role = "sheen_color", .value = "sheen_color", .map = "sheen_color_map", .weight = "sheen"},
    {.role = "sheen_roughness", .value = "sheen_roughness"},
    {.role = "opacity", .map = "cutout_map"},
    {.role = "height", .map = "bump_map", .weight = "bump_map_amt"},
    {0},
};

static const fbx_term max_open_pbr[] = {
    {.role = "base_color", .value = "base_color", .map = "base_color_map", .weight = "base_weight"},
    {.role = "emissive", .value = "emission_color", .map = "emission_color_map", .weight = "emission_weight"},
    {.role = "metallic", .value = "base_metalness", .map = "base_metalness_map"},
    {.role = "roughness", .value = "specular_roughness", .map = "specular_roughness_map"},
    {.role = "specular", .value = "specular_weight"},
    {.role = "specular_color", .value = "specular_color", .map = "specular_color_map"},
    {.role = "ior", .value = "specular_ior"},
    {.role = "transmission", .value = "transmission_weight", .map = "transmission_weight_map"},
    {.role = "clearcoat", .value = "coat_weight", .map = "coat_weight_map"},
    {.role = "clearcoat_roughness", .value = "coat_roughness", .map = "coat_roughness_map"},
    {.role = "sheen_color", .value = "fuzz_color", .map = "fuzz_color_map", .weight = "fuzz_weight"},
    {.role = "sheen_roughness", .value = "fuzz_roughness"},
    {.role = "opacity", .value = "geometry_opacity", .map = "geometry_opacity_map"},
    {.role = "height", .map = "bump_map", .weight = "bump_map_amt"},
    {0},
};

/* Max's two PBR materials. The specular one gives what it reflects head on, where glTF gives that over 4
 * percent. */
static const fbx_term max_pbr[] = {
    {.role = "base_color", .value = "baseColor", .map = "base_color_map"},
    {.role = "emissive", .value = "emit_color", .map = "emit_color_map"},
    {.role = "metallic", .value = "metalness", .map = "metalness_map"},
    {.role = "roughness", .value = "roughness", .map = "roughness_map", .inverted = "useGlossiness"},
    {.role = "roughness", .value = "glossiness", .map = "glossiness_map", .inverted = "useGlossiness"},
    {.role = "specular_color", .value = "Specular", .map = "specular_map", .times = 25},
    {.role = "opacity", .map = "opacity_map"},
    {.role = "normal", .map = "norm_map", .weight = "bump_map_amt"},
    {.role = "occlusion", .map = "ao_map"},
    {0},
};

static const fbx_term max_gltf[] = {
    {.role = "base_color", .value = "main|baseColor", .map = "main|baseColorMap"},
    {.role = "emissive", .value = "main|emissionColor", .map = "main|emissionMap"},
    {.role = "metallic", .value = "main|metalness", .map = "main|metalnessMap"},
    {.role = "roughness", .value = "main|roughness", .map = "main|roughnessMap"},
    {.role = "opacity", .map = "main|AlphaMap"},
    {.role = "alpha_cutoff", .value = "main|alphaCutoff"},
    {.role = "normal", .map = "main|normalMap", .weight = "main|normal"},
    {.role = "occlusion", .map = "main|ambientOcclusionMap", .weight = "main|ambientOcclusion"},
    {.role = "clearcoat",
     .value = "extension|clearcoat",
     .map = "extension|clearcoatMap",
     .enabled = "extension|enableClearCoat"},
    {.role = "clearcoat_roughness",
     .value = "extension|clearcoatRoughness",
     .map = "extension|clearcoatRoughnessMap"},
    {.role = "clearcoat_normal",
     .map = "extension|clearcoatNormalMap",
     .weight = "extension|clearcoatNormal"},
    {.role = "sheen_color",
     .value = "extension|sheenColor",
     .map = "extension|sheenColorMap",
     .enabled = "extension|enableSheen"},
    {.role = "sheen_roughness", .value = "extension|sheenRoughness"},
    {.role = "specular", .value = "extension|Specular", .enabled = "extension|enableSpecular"},
    {.role = "specular_color",
     .value = "extension|specularcolor",
     .map = "extension|specularColorMap",
     .enabled = "extension|enableSpecular"},
    {.role = "transmission",
     .value = "extension|transmission",
     .map = "extension|transmissionMap",
     .enabled = "extension|enableTransmission"},
    {.role = "ior", .value = "extension|indexOfRefraction", .enabled = "extension|enableIndexOfRefraction"},
    {0},
};

#define LOSSES(...)                                                                                          \
  .losses = (const char *const[]) {                                                                          \
    __VA_ARGS__, NULL                                                                                        \
  }

static const fbx_dialect dialects[] = {
    {"Maya|", "specularRoughness", standard_surface,
     LOSSES("subsurface", "specularAnisotropy", "thinFilmThickness")},
    {"Maya|", "use_color_map", stingray, .losses = NULL},
    {"3dsMax|Parameters|", "trans_ior", max_physical, LOSSES("scattering", "thin_film")},
    {"3dsMax|Parameters|", "base_metalness", max_open_pbr,
     LOSSES("subsurface_weight", "specular_roughness_anisotropy", "thin_film_weight")},
    {"3dsMax|main|", "useGlossiness", max_pbr, .losses = NULL},
    {"3dsMax|", "main|alphaMode", max_gltf, LOSSES("extension|enableVolume")},
};

const fbx_dialect *fbx_dialect_of(const fbx_file *file, const fbx_object *material) {
  static const fbx_dialect usual = {.prefix = "", .terms = phong, .is_phong = true};
  static const fbx_dialect blenders = {.prefix = "", .terms = blender, .is_phong = true};
  for (size_t i = 0; i < COUNT_OF(dialects); i++)
    if (fbx_property(material, model_text("%s%s", dialects[i].prefix, dialects[i].mark)))
      return &dialects[i];
  return file->from_blender ? &blenders : &usual;
}
