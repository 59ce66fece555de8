// What mesh.vert and a material make of a fragment.
#include "weft/lighting.glsl"
in vec2 uv;
in vec3 normal, place, previous_place;
in vec4 tangent, tint;

Surface surface_of(WeftMaterial material) {
  vec3 n = normalize(normal), t = normalize(tangent.xyz);
  n = normalize(mat3(t, cross(n, t) * tangent.w, n) * material.normal);
  return Surface(gl_FrontFacing ? n : -n, material.base_color.rgb * tint.rgb, material.metallic,
                 material.roughness);
}
