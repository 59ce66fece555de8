#include "people.glsl"
#include "random.glsl"
#include "town.glsl"

writeonly buffer People { Person all[]; } people;

void main() {
  uint id = gl_GlobalInvocationID.x, lot_count = uint(lots.all.length());
  vec4 dice = random(id);
  // Steps of these two lengths spread any number of points evenly over a square.
  vec2 spot = fract(float(id / lot_count) * vec2(0.754878, 0.569840) + random(id % lot_count).xy);
  vec2 feet = lots.all[id % lot_count].centre + (LOT_METRES - 0.5) * (spot - 0.5) + 0.3 * (dice.xy - 0.5);
  // They face away from the middle of the square, more or less.
  float heading = atan(feet.x, feet.y) + 2.0 * (dice.z - 0.5);
  people.all[id] = Person(vec3(feet.x, 0, feet.y), 1.45 + 0.45 * dice.w, heading, uint(4096.0 * dice.x));
}
