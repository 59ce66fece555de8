#include "media/scene/gltf/extensions.h"

#include "media/scene/report.h"

#include <algorithm>
#include <string>

namespace gltf {

namespace {

struct extension_row {
  std::string_view name;
  bool is_built = true;
  const char *library = nullptr;
};

constexpr extension_row HONOURED[] = {
    {"EXT_mesh_gpu_instancing"},
    {"EXT_meshopt_compression", HAS_MESHOPT, "meshoptimizer"},
    {"EXT_texture_avif", HAS_AVIF, "libheif"},
    {"EXT_texture_webp", HAS_WEBP, "libwebp"},
    {"KHR_draco_mesh_compression", HAS_DRACO, "Draco"},
    {"KHR_lights_punctual"},
    {"KHR_materials_clearcoat"},
    {"KHR_materials_emissive_strength"},
    {"KHR_materials_ior"},
    {"KHR_materials_pbrSpecularGlossiness"},
    {"KHR_materials_sheen"},
    {"KHR_materials_specular"},
    {"KHR_materials_transmission"},
    {"KHR_materials_unlit"},
    {"KHR_materials_variants"},
    {"KHR_mesh_quantization"},
    {"KHR_meshopt_compression", HAS_MESHOPT, "meshoptimizer"},
    {"KHR_node_visibility"},
    {"KHR_texture_transform"},
    {"MSFT_texture_dds"},
};

/* These only describe a model, or say what may be done to it. */
constexpr std::string_view UNSEEN[] = {
    "AGI_stk_metadata",        "EXT_instance_features",  "EXT_mesh_features", "EXT_mesh_manifold",
    "EXT_structural_metadata", "FB_geometry_metadata",   "GODOT_single_root", "GRIFFEL_bim_data",
    "KHR_node_hoverability",   "KHR_node_selectability", "KHR_xmp",           "KHR_xmp_json_ld",
};

const extension_row *row_of(std::string_view name) {
  for (const extension_row &row : HONOURED)
    if (row.name == name)
      return &row;
  return nullptr;
}

bool is_unseen(std::string_view name) {
  return std::count(std::begin(UNSEEN), std::end(UNSEEN), name);
}

std::string lack_of(std::string_view name) {
  const extension_row *row = row_of(name);
  std::string named = "the extension " + std::string(name);
  return row ? named + ", which needs a Weft built with " + row->library : named + ", which Weft lacks";
}

} // namespace

void require_extension(std::string_view name) {
  const extension_row *row = row_of(name);
  if (row ? !row->is_built : !is_unseen(name))
    refuse("unsupported", "it requires %s", lack_of(name).c_str());
}

bool accept_extension(std::string_view name) {
  const extension_row *row = row_of(name);
  bool has = row && row->is_built;
  if (!has && !is_unseen(name))
    warn_of("unsupported", "it is shown without %s", lack_of(name).c_str());
  return has;
}

} // namespace gltf
