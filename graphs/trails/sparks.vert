// Sparks that race along a twisted knot. Each is one quad around the way that it went during this frame.
uniform float speed;

out vec2 place;      // in pixels, along and across the streak, from where it starts
flat out vec2 shape; // its length and radius
flat out vec3 light;

const float TAU = 6.2831853;
const vec2 CORNERS[6] = vec2[](vec2(0, -1), vec2(1, -1), vec2(1, 1), vec2(0, -1), vec2(1, 1), vec2(0, 1));

vec4 random(uint n) {
  uvec4 v = (4u * n + uvec4(0, 1, 2, 3)) * 747796405u + 2891336453u;
  v = ((v >> ((v >> 28) + 4u)) ^ v) * 277803737u;
  return vec4((v >> 22) ^ v) / 4294967296.0;
}

vec2 turn(vec2 p, float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * p;
}

// A point of the knot, in the camera's space. `strand` is its offset from the knot's middle line.
vec3 knot(float along, vec2 strand) {
  vec2 section = turn(vec2(0.42, 0) + turn(strand, 2.0 * along), 3.0 * along);
  vec3 p = vec3(turn(vec2(1.0 + section.x, 0), 2.0 * along + 0.5), section.y);
  p.yz = turn(p.yz, -1.0);
  p.xy = turn(p.xy, 0.2);
  return vec3(p.x, p.y + 0.1, 3.6 - p.z);
}

vec2 project(vec3 p) {
  return 1.72 * float(weft_size.y) * p.xy / p.z;
}

vec3 palette(float t) {
  vec3 blue = vec3(0.02, 0.3, 1.0), rose = vec3(1.0, 0.05, 0.3), gold = vec3(1.0, 0.42, 0.06);
  return mix(mix(blue, rose, smoothstep(0.3, 0.58, t)), gold, smoothstep(0.55, 0.8, t));
}

void main() {
  uint spark = uint(gl_VertexIndex / 6);
  vec4 a = random(2u * spark), b = random(2u * spark + 1u);
  // Most keep to a flat ribbon; a few stray from it, and drift like dust.
  float stray = pow(b.x, 12.0);
  vec2 strand = vec2(0.44 * (a.y - 0.5), 0.03 * (a.z - 0.5)) + stray * turn(vec2(0.7, 0), TAU * b.y);
  float rate = speed * mix(0.5, 1.0, a.w) * mix(1.0, 0.05, smoothstep(0.0, 0.3, stray));
  float along = TAU * a.x + rate * weft_time;
  vec3 head = knot(along, strand);
  vec2 to = project(head), from = project(knot(along - rate * weft_delta, strand));

  // Out of focus a spark is wider and fainter. It is never thinner than the pixels can draw.
  float fine = float(weft_size.y) / 720.0;
  float radius = max(fine * (1.1 + 2.2 * pow(abs(head.z - 3.1), 2.0)), 1.1);
  float power = 0.1 + 0.6 * b.z * b.z + 9.0 * pow(b.w, 28.0);
  light = palette(a.y + 0.22 * sin(along + 1.0)) * power * pow(1.1 * fine / radius, 1.4);

  vec2 corner = CORNERS[gl_VertexIndex % 6], forward = normalize(to - from + 1e-6);
  shape = vec2(distance(from, to), radius);
  place = vec2(mix(-radius, shape.x + radius, corner.x), radius * corner.y);
  vec2 pixel = from + place.x * forward + place.y * vec2(-forward.y, forward.x);
  gl_Position = vec4(2.0 * pixel / vec2(weft_size), 0, 1);
}
