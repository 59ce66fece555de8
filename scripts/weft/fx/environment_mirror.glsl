#include "environment_cell.glsl"
writeonly uniform imageCube target;

void main() {
  ivec3 texel = ivec3(gl_GlobalInvocationID);
  vec4 light;
  vec3 heading;
  survey(texel.z, texel.xy, weft_size.x, light, heading);
  imageStore(target, texel, light / light.a);
}
