#include "weft/lighting.glsl"
uniform vec3 tint;
uniform float metallic, bump;
uniform int octaves, lights;
uniform bool clearcoat, sheen, anisotropy, iridescence, subsurface, flakes, marble;

const vec3 EYE = vec3(0, 0, 1);

vec3 random(vec3 cell) {
  uvec3 v = uvec3(ivec3(cell) + 999) * 1664525u + 1013904223u;
  for (int i = 0; i < 2; i++) {
    v += v.yzx * v.zxy;
    v ^= v >> 16;
  }
  return vec3(v & 0xffffu) / 32768.0 - 1.0;
}

vec3 fractal(vec3 p) {
  vec3 sum = vec3(0);
  for (int octave = 0; octave < octaves; octave++, p *= 2.03) {
    vec3 t = smoothstep(0.0, 1.0, fract(p));
    for (int i = 0; i < 8; i++) {
      vec3 corner = vec3(ivec3(i) >> ivec3(0, 1, 2) & 1), share = mix(1.0 - t, t, corner);
      sum += share.x * share.y * share.z * random(floor(p) + corner) / float(2 << octave);
    }
  }
  return sum;
}

// Light that a thin film sends back, by the phase between its two faces.
vec3 film(float facing, float nanometres) {
  float path = 2.8 * nanometres * sqrt(1.0 - (1.0 - facing * facing) / 1.96);
  return 0.5 - 0.5 * cos(2.0 * PI * path / vec3(650, 540, 450));
}

vec3 lobes(Surface s, vec3 smooth_normal, vec3 light) {
  vec3 sum = direct_light(s, EYE, light), facet = normalize(EYE + light);
  float lit = max(dot(s.normal, light), 0.0);
  if (anisotropy) {
    float along = dot(normalize(cross(s.normal, vec3(0, 1, 0.01))), facet) / (0.3 * s.roughness);
    sum += 0.5 * lit * s.color * exp(-along * along) * pow(max(dot(s.normal, facet), 0.0), 4.0);
  }
  if (sheen) {
    float rim = pow(max(1.0 - pow(dot(s.normal, facet), 2.0), 0.0), 0.5 / s.roughness);
    sum += lit * rim * (2.0 + 1.0 / s.roughness) / (8.0 * PI * (lit + s.normal.z - lit * s.normal.z + 1e-3));
  }
  if (subsurface)
    for (float width = 0.1; width < 1.0; width *= 3.0)
      sum += 0.04 * s.color * exp(-abs(dot(s.normal, light)) / (width * vec3(1, 0.4, 0.2)));
  if (clearcoat) sum = 0.96 * sum + direct_light(Surface(smooth_normal, vec3(0), 0.0, 0.12), EYE, light);
  return sum;
}

vec3 material(vec3 place, vec3 normal, float roughness, float metal) {
  Surface s = Surface(normal, tint, metal, roughness);
  if (marble)
    s.color = mix(vec3(0.9, 0.85, 0.75), tint,
                  smoothstep(0.0, 0.5, abs(sin(3.0 * place.x + 7.0 * fractal(1.5 * place).x))));
  if (bump > 0.0) s.normal = normalize(s.normal + bump * fractal(8.0 * place));
  if (flakes) s.normal = normalize(s.normal + 0.2 * random(floor(70.0 * place)));
  if (iridescence) s.color = mix(s.color, film(normal.z, 420.0 + 300.0 * fractal(place).y), 0.7);
  vec3 sum = s.color * mix(vec3(0.05, 0.04, 0.03), vec3(0.2, 0.25, 0.35), 0.5 + 0.5 * s.normal.y);
  for (int i = 0; i < lights; i++) {
    float around = 2.3 + 2.4 * float(i);
    vec3 light = normalize(vec3(cos(around), sin(around), 0.8 - 0.3 * float(i % 4)));
    sum +=
        (i == 0 ? vec3(3, 2.7, 2.3) : vec3(2.5, 3, 4) / float(lights)) * min(lobes(s, normal, light), 20.0);
  }
  return sum;
}
