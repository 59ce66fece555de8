// Five balls by three, seen straight on.
#include "material.glsl"

vec4 shade(vec2 uv) {
  vec2 at =
      (uv - 0.5) * vec2(weft_size) / min(float(weft_size.x) / 5.0, float(weft_size.y) / 3.0) + vec2(2.5, 1.5);
  vec2 cell = floor(at), p = (fract(at) - 0.5) * vec2(2.2, -2.2);
  vec3 backdrop = vec3(0.02, 0.022, 0.028) * (1.5 - uv.y);
  float cover = clamp((1.0 - length(p)) * float(weft_size.y) / 6.6, 0.0, 1.0);
  if (cover == 0.0 || cell != clamp(cell, vec2(0), vec2(4, 2))) return vec4(backdrop, 1);
  vec3 normal = vec3(p, sqrt(max(1.0 - dot(p, p), 1e-4)));
  return vec4(
      mix(backdrop,
          material(normal + 3.0 * cell.xyx, normal, 0.12 + 0.17 * cell.x, min(metallic + 0.45 * cell.y, 1.0)),
          cover),
      1);
}
