// Under an even sky a surface reflects r times its colour, plus g, and white sheen reflects b. Across: the
// cosine to the eye; down: roughness.
#include "weft/lighting.glsl"
#include "weft/sheen.glsl"

const int SAMPLES = 1024;

// Sheen is brightest near the horizon, so the samples crowd there.
float sheen_share(vec3 eye, float roughness) {
  float sum = 0.0;
  for (int i = 0; i < SAMPLES; i += 2) {
    float root = (float(i) + 1.0) / SAMPLES, z = root * root, angle = PI * fract(0.61803399 * float(i / 2));
    vec3 light = vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z);
    sum += 2.0 * root * sheen_lobe(eye.z, z, normalize(eye + light).z, roughness);
  }
  return min(4.0 * PI * sum / SAMPLES, 1.0);
}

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
  return vec4(sum / SAMPLES, sheen_share(eye, uv.y), 1);
}
