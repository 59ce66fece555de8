// Four numbers from 0 to 1 for each seed.
vec4 random(uint seed) {
  uvec4 bits = 4u * seed + uvec4(1, 2, 3, 4);
  for (int i = 0; i < 3; i++) bits = (bits ^ bits >> 15u) * 0x2c1b3c6du;
  return vec4(bits >> 8u) / 16777216.0;
}
