// One thumbnail, as the image's own values, and their range. Alpha is 1 for colour, 2 for one channel,
// 3 for whole numbers, and -1 where a value is not finite.
uniform SAMPLER image;
writeonly uniform image2D atlas;
buffer Ranges { uint words[]; }
ranges;
uniform ivec2 corner, extent;
uniform int slot, depth, channels, last_frame;
uniform bool labels;   // whole numbers, which must not be averaged
uniform float ignored; // the clear value of a depth image, which would flatten its range

// Larger floats give larger words, all above 0.
uint ordered(float value) {
  uint bits = floatBitsToUint(value);
  return value < 0.0 || bits == 0x80000000u ? ~bits : bits | 0x80000000u;
}

void main() {
  if (weft_frame != last_frame) return;
  ivec2 at = ivec2(gl_GlobalInvocationID), from = at * extent / weft_size,
        to = max((at + 1) * extent / weft_size, from + 1);
  vec3 sum = vec3(0), value;
  uint high = 0u, low = 0u, spoiled = 0u;
  for (int y = from.y; y < to.y; y++)
    for (int x = from.x; x < to.x; x++) {
      vec4 texel = vec4(texelFetch(image, ivec3(x, y, depth).COORDINATES, 0));
      bool finite = !any(isnan(texel)) && !any(isinf(texel));
      value = !finite ? vec3(0) : channels == 1 ? texel.rrr : texel.rgb;
      sum += value / float((to.x - from.x) * (to.y - from.y));
      spoiled += uint(!finite);
      if (!finite || value.r == ignored) continue;
      high = max(high, ordered(max(value.r, max(value.g, value.b))));
      low = max(low, ordered(-min(value.r, min(value.g, value.b))));
    }
  atomicMax(ranges.words[3 * slot], high);
  atomicMax(ranges.words[3 * slot + 1], low);
  atomicAdd(ranges.words[3 * slot + 2], spoiled);
  imageStore(atlas, corner + at,
             vec4(labels ? value : sum, spoiled > 0u    ? -1
                                        : labels        ? 3
                                        : channels == 1 ? 2
                                                        : 1));
}
