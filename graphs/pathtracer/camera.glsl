#include "scene.glsl"
#ifdef DIVERGENCE
#include "weft/divergence.glsl"
#endif
uniform int samples;

const vec3 EYE = vec3(0, 0, 3.4);

vec4 shade(vec2 uv) {
  seed = uint(weft_pixel.x) * 1973u + uint(weft_pixel.y) * 9277777u + uint(weft_frame) * 2654435761u;
  vec3 sum = vec3(0);
  for (int i = 0; i < samples; i++) {
    vec2 at = (uv - 0.5 + (vec2(random(), random()) - 0.5) / vec2(weft_size)) * vec2(3.35, -1.88);
    vec3 from = vec3(at, 0.999), ray = normalize(from - EYE);
#ifdef DIVERGENCE
    Hit first = meet(from, ray);
    sum += 0.3 * divergence_color(meet(first.place, material(first.kind, first, ray).ray).kind);
#else
    sum += min(bounce(0, from, ray, true), 12.0);
#endif
  }
  return vec4(sum / float(samples), 1);
}
