// A grey studio with three soft boxes, by latitude and longitude. With the key light, it gives a surface that
// faces the first view about as much light as an even sky of 1.
#include "weft/lighting.glsl"
uniform vec3 key;

// 1 within a rounded rectangle around `centre`, whose half sides are `extent` at a distance of 1.
float soft_box(vec3 direction, vec3 centre, vec2 extent) {
  vec3 ahead = normalize(centre), right = normalize(cross(ahead, vec3(0, 1, 0)));
  vec3 seen = direction * mat3(right, cross(right, ahead), ahead);
  float outside = length(max(abs(seen.xy) / max(seen.z, 1e-3) - extent, 0.0));
  return 1.0 - smoothstep(0.0, 0.1, outside);
}

vec4 shade(vec2 uv) {
  float around = 2.0 * PI * (uv.x - 0.5);
  vec3 d = vec3(sin(PI * uv.y) * sin(around), cos(PI * uv.y), -sin(PI * uv.y) * cos(around));
  float light = mix(0.16 - 0.24 * d.y, 0.68 - 0.25 * d.y, smoothstep(-0.07, 0.03, d.y));
  // Bands around the room give a mirror something to show. They are too narrow to shade a matte surface.
  light *= 1.0 + 0.6 * sin(PI * uv.y) * clamp(2.0 * cos(5.0 * (around + 0.35)), -1.0, 1.0);
  light += 3.0 * soft_box(d, key, vec2(0.25, 0.2));
  light += 2.0 * soft_box(d, vec3(1, 0.3, 0.45), vec2(0.1, 0.35));
  light += 2.5 * soft_box(d, vec3(-0.3, 0.7, -1), vec2(0.5, 0.1));
  return vec4(vec3(light), 1);
}
