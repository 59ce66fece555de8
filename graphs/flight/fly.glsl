#if PACKED
#include "weft/streamed.glsl"
STREAMED(land)
#else
// With no pack the land is worked out as it is seen.
#include "terrain.glsl"
vec4 land(vec2 uv, vec2 dx, vec2 dy) { return vec4(terrain(uv, max(length(dx), length(dy))), 1.0); }
#endif

uniform float height, speed;

vec3 ray(vec2 pixel, float heading) {
  vec2 screen = (pixel - 0.5 * vec2(weft_size)) / float(weft_size.y);
  vec3 ahead = vec3(cos(heading), sin(heading), 0.0), down = vec3(0.0, 0.0, -1.0);
  return 0.9 * ahead + 0.36 * down + screen.x * vec3(-ahead.y, ahead.x, 0.0) + screen.y * (0.93 * down - 0.37 * ahead);
}

vec2 ground(vec2 eye, vec3 direction) { return eye + direction.xy * height / max(-direction.z, 1e-4); }

vec4 shade(vec2 uv) {
  float angle = 0.02 * speed * weft_time + 0.6, heading = angle + 1.57;
  vec2 eye = 0.5 + 0.25 * vec2(cos(angle), sin(angle)), pixel = vec2(weft_pixel) + 0.5;
  vec3 direction = ray(pixel, heading), sky = mix(vec3(0.62, 0.72, 0.85), vec3(0.2, 0.38, 0.8), clamp(4.0 * direction.z, 0.0, 1.0));
  vec2 at = ground(eye, direction);
  float clear = 1.0 - smoothstep(0.0, 0.24, distance(at, eye));
  if (clear <= 0.0) return vec4(sky, 1.0);
  vec2 dx = ground(eye, ray(pixel + vec2(1, 0), heading)) - at, dy = ground(eye, ray(pixel + vec2(0, 1), heading)) - at;
  return vec4(mix(sky, land(at, dx, 0.5 * dy).rgb, clear), 1.0);
}
