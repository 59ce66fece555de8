// The structs of a mesh's `parts` and `materials`, for any pass that binds those.
#pragma once

struct WeftPart {
  mat4 model;
  vec3 low; // its bounds at rest, before `model`
  uint material;
  vec3 high;
  uint corners;      // of one primitive: 3, or 2 for lines and 1 for points
  uint first, count; // of the mesh's indices
  uint first_vertex, vertex_count;
  int first_joint; // what its vertices' joints count from, among a pose's; -1 if it has no skin
};

// What a texture may be for.
const int MAP_BASE_COLOR = 0, MAP_METALLIC_ROUGHNESS = 1, MAP_NORMAL = 2, MAP_OCCLUSION = 3, MAP_EMISSIVE = 4;
const int MAP_CLEARCOAT = 5, MAP_CLEARCOAT_ROUGHNESS = 6, MAP_CLEARCOAT_NORMAL = 7, MAP_SHEEN_COLOR = 8;
const int MAP_SHEEN_ROUGHNESS = 9, MAP_TRANSMISSION = 10, MAP_SPECULAR = 11, MAP_SPECULAR_COLOR = 12;
const int MAP_SPECULAR_GLOSSINESS = 13;
// These come from OBJ and FBX, and each has one channel that counts.
const int MAP_OPACITY = 14, MAP_METALLIC = 15, MAP_ROUGHNESS = 16, MAP_GLOSSINESS = 17, MAP_HEIGHT = 18;

// glTF's factors, which the textures multiply.
struct WeftFactors {
  vec4 base_color;
  vec3 emissive;
  float metallic;
  vec3 sheen_color;
  float sheen_roughness;
  vec3 specular_color;
  float specular;
  float roughness, glossiness, normal_scale, occlusion_strength;
  float clearcoat, clearcoat_roughness, clearcoat_normal_scale, transmission, ior, alpha_cutoff;
  uint alpha_mode; // 0 is opaque, 1 a mask and 2 blended
  uint double_sided, unlit;
  uint glossy; // then base_color is the diffuse colour, and specular_color and glossiness say the rest
  int maps[19]; // each one's index in the mesh's `textures`, from 0; -1 if it has none
  // The rows of each one's transform. The w of map_u is its set of coordinates, and that of map_v its channel.
  // For a normal map that is a sum instead: 1 if z is to be worked out, 2 if it is signed, 4 if x is in alpha.
  vec4 map_u[19], map_v[19];
};

// Where a material samples one of its textures, given a point's two sets of coordinates.
vec2 map_uv(WeftFactors material, int map, vec2 uv, vec2 uv1) {
  vec3 at = vec3(material.map_u[map].w == 0.0 ? uv : uv1, 1);
  return vec2(dot(material.map_u[map].xyz, at), dot(material.map_v[map].xyz, at));
}
