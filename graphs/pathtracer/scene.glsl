// A room from -1 to 1, open to the camera, with three balls, a panel in its ceiling and a bulb.
#pragma once

const float PI = 3.14159265, PANEL_HALF = 0.35, BULB_RADIUS = 0.06;
const vec3 PANEL_LIGHT = vec3(9, 8.2, 7), BULB = vec3(-0.05, -0.94, 0.45), BULB_LIGHT = vec3(30, 12, 3);
const uint MATTE = 0u, METAL = 1u, GLASS = 2u, LAMP = 3u;

struct Hit {
  vec3 place, normal, color;
  float away;
  uint kind;
};

// Where a ray goes on, what is left of it, and whether the surface takes light from the lamps directly.
struct Scatter {
  vec3 ray, weight;
  bool diffuse;
};

// A point on a lamp, and its light over the chance of that point.
struct Beam {
  vec3 place, light;
};

uint seed;

float random() {
  seed = seed * 747796405u + 2891336453u;
  uint bits = ((seed >> (seed >> 28) + 4u) ^ seed) * 277803737u;
  return float((bits >> 22 ^ bits) >> 8) / 16777216.0;
}

vec3 random_direction() {
  float z = 2.0 * random() - 1.0, around = 2.0 * PI * random();
  return vec3(sqrt(1.0 - z * z) * vec2(cos(around), sin(around)), z);
}

void meet_ball(inout Hit hit, vec3 from, vec3 ray, vec3 centre, float radius, vec3 color, uint kind) {
  float middle = dot(centre - from, ray),
        gap = radius * radius - dot(centre - from, centre - from) + middle * middle;
  float away =
      middle - sqrt(max(gap, 0.0)) > 1e-3 ? middle - sqrt(max(gap, 0.0)) : middle + sqrt(max(gap, 0.0));
  if (gap > 0.0 && away > 1e-3 && away < hit.away)
    hit = Hit(from + away * ray, (from + away * ray - centre) / radius, color, away, kind);
}

Hit meet(vec3 from, vec3 ray) {
  vec3 exits = abs((sign(ray) * vec3(1.7, 1, 1) - from) / ray);
  float away = min(exits.x, min(exits.y, exits.z));
  Hit hit = Hit(from + away * ray, -sign(ray) * vec3(equal(exits, vec3(away))), vec3(0.73), away, MATTE);
  if (hit.normal.x != 0.0) hit.color = hit.normal.x > 0.0 ? vec3(0.65, 0.07, 0.05) : vec3(0.08, 0.3, 0.55);
  if (hit.normal.z < 0.0) hit = Hit(hit.place, hit.normal, vec3(0.05), away, LAMP);
  if (hit.normal.y < 0.0 && all(lessThan(abs(hit.place.xz), vec2(PANEL_HALF))))
    hit = Hit(hit.place, hit.normal, PANEL_LIGHT, away, LAMP);
  meet_ball(hit, from, ray, vec3(-0.85, -0.55, -0.3), 0.45, vec3(0.95, 0.75, 0.4), METAL);
  meet_ball(hit, from, ray, vec3(0.7, -0.6, 0.25), 0.4, vec3(1), GLASS);
  meet_ball(hit, from, ray, vec3(0.05, -0.75, -0.55), 0.25, vec3(0.8), MATTE);
  meet_ball(hit, from, ray, BULB, BULB_RADIUS, BULB_LIGHT, LAMP);
#ifdef FURNACE
  hit.color = vec3(1);
#endif
  return hit;
}
