// Under an even sky a surface reflects r times its colour, plus g. Across: the cosine to the eye; down:
// roughness.
#include "weft/lighting.glsl"

const int SAMPLES = 1024;

vec4 shade(vec2 uv) {
  vec3 eye = vec3(sqrt(1.0 - uv.x * uv.x), 0, uv.x);
  vec2 sum = vec2(0);
  for (int i = 0; i < SAMPLES; i++) {
    vec3 facet = ggx_facet(i, SAMPLES, uv.y), light = reflect(-eye, facet);
    float facing = max(dot(eye, facet), 0.0), fresnel = pow(max(1.0 - facing, 0.0), 5.0);
    if (light.z > 0.0)
      sum += vec2(1.0 - fresnel, fresnel) * 4.0 * ggx_visibility(eye.z, light.z, uv.y) * light.z * facing /
             facet.z;
  }
  return vec4(sum / SAMPLES, 0, 1);
}
