// Two galaxies of equal mass, at +core and -core. Stars feel the cores, and not each other.
struct Body {
  vec3 position, velocity;
};

readonly buffer Before {
  Body core;
  Body stars[];
} before;

uniform bool fresh; // nothing has been simulated yet

const float TAU = 6.2831853;
const float SOFTENING = 0.22;

vec3 pull(vec3 toward) {
  return toward * pow(dot(toward, toward) + SOFTENING * SOFTENING, -1.5);
}

vec4 random(uint n) {
  uvec4 v = (4u * n + uvec4(0, 1, 2, 3)) * 747796405u + 2891336453u;
  v = ((v >> ((v >> 28) + 4u)) ^ v) * 277803737u;
  return (vec4(((v >> 22) ^ v) >> 9) + 0.5) / 8388608.0;
}

// How far from its core a star is born, from 0 to 1.
float birth_radius(uint star) {
  return pow(random(2u * star).x, 0.9);
}

Body last_core() {
  return fresh ? Body(vec3(1.7, 0.2, 0), vec3(-0.25, 0.27, 0)) : before.core;
}

// Stars start on circular orbits, in a tilted disc with two arms.
Body last_star(uint star) {
  if (!fresh) return before.stars[star];
  vec4 dice = random(2u * star);
  float side = star % 2u == 0u ? 1.0 : -1.0, radius = 1.05 * birth_radius(star);
  float angle = TAU * dice.y;
  angle += 0.4 * sin(2.0 * angle) - 3.0 * log(radius + 0.1);
  float tilt = side > 0.0 ? 0.25 : -0.6;
  mat3 disc = mat3(1, 0, 0, 0, cos(tilt), sin(tilt), 0, -sin(tilt), cos(tilt));
  vec3 offset = disc * vec3(radius * cos(angle), radius * sin(angle), 0.04 * (dice.z - dice.w));
  vec3 orbit = disc * vec3(-sin(angle), cos(angle), 0) * sqrt(radius * length(pull(vec3(radius, 0, 0))));
  Body core = last_core();
  return Body(side * core.position + offset, side * core.velocity + orbit);
}
