// Jimenez and others' ground-truth ambient occlusion: the horizon on both sides of a few slices, integrated
// exactly. The slices differ over each 4x4 block. Returns the visibility, and the log of the distance.
#include "weft/depth.glsl"
uniform sampler2D source;
uniform mat4 unproject;
uniform float radius;

const int SLICES = 2, STEPS = 6;
const float HALF_TURN = 3.14159265;
const float NOWHERE = 1000.0; // the log of no float

// The cosine of the angle from `eye` to the horizon, `reach` pixels that way.
float horizon(vec3 place, vec3 eye, vec2 reach, float phase, float lowest) {
  float highest = lowest;
  for (int i = 0; i < STEPS; i++) {
    ivec2 at =
        weft_pixel + ivec2(round(reach * pow((float(i) + phase) / STEPS, 2.0) + 1.5 * normalize(reach)));
    if (at != clamp(at, ivec2(0), weft_size - 1)) break;
    float depth = texelFetch(source, at, 0).r;
    if (!weft_is_surface(depth, weft_far_depth(unproject))) continue;
    vec3 toward = place_at(unproject, (vec2(at) + 0.5) / vec2(weft_size), depth) - place;
    highest = max(highest,
                  mix(dot(normalize(toward), eye), lowest, smoothstep(0.6 * radius, radius, length(toward))));
  }
  return highest;
}

vec4 shade(vec2 uv) {
  float depth = texelFetch(source, weft_pixel, 0).r, open = 0.0, whole = 0.0;
  if (!weft_is_surface(depth, weft_far_depth(unproject))) return vec4(1, NOWHERE, 0, 0);
  bool is_parallel = unproject[2].w == 0.0;
  vec3 place = place_at(unproject, uv, depth), normal = normal_of(source, unproject, weft_pixel);
  vec3 eye = is_parallel ? vec3(0, 0, 1) : -normalize(place);
  float width = distance(place_at(unproject, uv + vec2(1, 0), depth), place);
  float pixels = max(radius * float(weft_size.x) / width, 1e-3);
  int cell = weft_pixel.x % 4 + weft_pixel.y % 4 * 4;
  for (int slice = 0; slice < SLICES; slice++) {
    float angle = (float(slice) + (float(cell * 7 % 16) + 0.5) / 16.0) * HALF_TURN / SLICES;
    vec3 way = vec3(cos(angle), sin(angle), 0), side = normalize(way - dot(way, eye) * eye);
    vec2 flat_normal = vec2(dot(normal, side), max(dot(normal, eye), 1e-4));
    float tilt = atan(flat_normal.x, flat_normal.y);
    for (float hand = -1.0; hand <= 1.0; hand += 2.0) {
      float ground = tilt + hand * HALF_TURN / 2.0;
      vec2 reach = hand * min(pixels, 0.25 * float(weft_size.y)) * vec2(way.x, -way.y);
      vec2 arcs =
          vec2(hand * acos(min(horizon(place, eye, reach, (float(cell * 11 % 16) + 0.5) / 16.0, cos(ground)),
                               1.0)),
               ground);
      arcs = length(flat_normal) * (cos(tilt) + 2.0 * arcs * sin(tilt) - cos(2.0 * arcs - tilt));
      open += arcs.x;
      whole += arcs.y;
    }
  }
  // Without perspective, a surface may lie level with the eye.
  float away = abs(place.z) + (is_parallel ? width : 0.0), seen = open / whole;
  return vec4(isnan(seen) || isinf(seen) ? 1.0 : seen, log2(away), 0, 0);
}
