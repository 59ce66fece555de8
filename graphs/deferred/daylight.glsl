// A clear sky over dull ground, by latitude and longitude. The sun's own disc is a light, and not in it.
#include "weft/lighting.glsl"
uniform vec3 sun;

vec4 shade(vec2 uv) {
  float around = 2.0 * PI * (uv.x - 0.5);
  vec3 d = vec3(sin(PI * uv.y) * sin(around), cos(PI * uv.y), -sin(PI * uv.y) * cos(around));
  vec3 sky = mix(vec3(0.07, 0.2, 0.55), vec3(0.85, 0.78, 0.72), exp(-7.0 * abs(d.y)));
  sky +=
      vec3(1.0, 0.55, 0.25) * (0.7 * exp(3.0 * (dot(d, sun) - 1.0)) + 3.0 * exp(40.0 * (dot(d, sun) - 1.0)));
  vec3 ground = vec3(0.3, 0.26, 0.22) * (0.3 + 1.4 * sun.y);
  return vec4(mix(sky, ground, smoothstep(0.0, 0.08, -d.y)), 1);
}
