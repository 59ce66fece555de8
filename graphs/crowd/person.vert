#include "people.glsl"

struct Corner {
  vec3 position;
  float around;
  vec3 normal;
};
readonly buffer Corners { Corner all[]; } corners;
readonly buffer People { Person all[]; } people;
readonly buffer List { uint people[]; } list;
uniform mat4 camera;

out vec3 place, normal;
out vec2 uv;
flat out uint outfit;

void main() {
  Person person = people.all[list.people[gl_InstanceIndex]];
  Corner corner = corners.all[gl_VertexIndex];
  float c = cos(person.heading), s = sin(person.heading);
  mat3 turn = mat3(c, 0, -s, 0, 1, 0, s, 0, c);
  // A wave runs out from the middle of the town.
  float hop = HOP * max(sin(5.0 * weft_time - 0.4 * length(person.feet)), 0.0);
  place = person.feet + person.height * (turn * corner.position + vec3(0, hop, 0));
  normal = turn * corner.normal;
  uv = vec2(corner.around, 1.0 - corner.position.y);
  outfit = person.outfit;
  gl_Position = camera * vec4(place, 1);
}
