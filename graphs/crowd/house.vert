// A box on each lot. Where there is no house, its top is the pavement.
#include "town.glsl"

uniform mat4 camera;

out vec3 place;
flat out vec3 normal, paint;
flat out float height;

void main() {
  Lot lot = lots.all[gl_InstanceIndex];
  place.xz = lot.centre + LOT_METRES * weft_position.xz;
  place.y = weft_position.y > 0.0 ? lot.height : -1.0;
  normal = weft_normal;
  paint = lot.paint;
  height = lot.height;
  gl_Position = camera * vec4(place, 1);
}
