// Combines the texels under a pixel. One that two pixels share counts in an average by its area in each.
uniform sampler2D source;

vec4 shade(vec2 uv) {
  // In units in which both grids are whole.
  ivec2 extent = textureSize(source, 0), from = weft_pixel * extent, to = from + extent;
  vec4 sum = vec4(0), low = texelFetch(source, from / weft_size, 0), high = low;
  for (int y = from.y / weft_size.y; y * weft_size.y < to.y; y++)
    for (int x = from.x / weft_size.x; x * weft_size.x < to.x; x++) {
      vec2 share = vec2(min(ivec2(x + 1, y + 1) * weft_size, to) - max(ivec2(x, y) * weft_size, from));
      share /= vec2(extent);
      vec4 texel = texelFetch(source, ivec2(x, y), 0);
      sum += share.x * share.y * texel;
      low = min(low, texel);
      high = max(high, texel);
    }
#if defined MIN
  return low;
#elif defined MAX
  return high;
#else
  return sum;
#endif
}
