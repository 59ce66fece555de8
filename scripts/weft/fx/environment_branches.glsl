uniform sampler2D finer_light, finer_heading;
writeonly uniform image2D light, heading;

vec4 total(sampler2D finer, ivec2 cell) {
  vec4 sum = vec4(0);
  for (int i = 0; i < 4; i++) sum += texelFetch(finer, 2 * cell + ivec2(i % 2, i / 2), 0);
  return sum;
}

void main() {
  ivec2 cell = ivec2(gl_GlobalInvocationID);
  imageStore(light, cell, total(finer_light, cell));
  imageStore(heading, cell, total(finer_heading, cell));
}
