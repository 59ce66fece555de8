// The town's lots, and the light that falls on it.
struct Lot {
  vec3 paint;
  float height;
  vec2 centre;
};
readonly buffer Lots { Lot all[]; } lots;

// As in town.lua.
const int SIDE = 45;
const float LOT_METRES = 8.0;

const vec3 SUN = normalize(vec3(0.5, 0.55, 0.65));

// 0 in the shadow of a house. Only those within two lots toward the sun are tall enough to cast one.
float sunlight(vec3 place) {
  ivec2 own = ivec2(round(place.xz / LOT_METRES)) + SIDE / 2;
  for (int i = 0; i < 9; i++) {
    ivec2 at = clamp(own + ivec2(sign(SUN.xz)) * ivec2(i % 3, i / 3), 0, SIDE - 1);
    Lot lot = lots.all[at.y * SIDE + at.x];
    vec2 middle = (lot.centre - place.xz) / SUN.xz, reach = 0.5 * LOT_METRES / abs(SUN.xz);
    float enters = max(max(middle.x - reach.x, middle.y - reach.y), 0.0);
    float leaves = min(min(middle.x + reach.x, middle.y + reach.y), (lot.height - place.y) / SUN.y);
    if (enters < leaves) return 0.0;
  }
  return 1.0;
}

vec4 lit(vec3 albedo, vec3 place, vec3 normal, float distance) {
  // Little light gets down to the feet of a crowd.
  float open = mix(0.25, 1.0, smoothstep(0.0, 1.7, place.y));
  vec3 sky = mix(vec3(0.22, 0.15, 0.12), vec3(0.18, 0.27, 0.45), 0.5 + 0.5 * normal.y);
  vec3 sun = vec3(1.7, 1.25, 0.8) * max(dot(normal, SUN), 0.0) * sunlight(place + 0.02 * normal);
  return vec4(mix(vec3(0.80, 0.82, 0.86), albedo * open * (sky + sun), exp(-distance / 900.0)), 1);
}
