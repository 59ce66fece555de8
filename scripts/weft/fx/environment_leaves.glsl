#include "environment_cell.glsl"
writeonly uniform image2D light, heading;

void main() {
  ivec2 cell = ivec2(gl_GlobalInvocationID);
  int side = weft_size.x;
  vec4 own_light;
  vec3 own_heading;
  survey(cell.y / side, cell % side, side, own_light, own_heading);
  imageStore(light, cell, own_light);
  imageStore(heading, cell, vec4(own_heading, 0));
}
