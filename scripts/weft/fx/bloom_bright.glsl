// The light above the threshold, at half size. Texels are fetched singly, since a filtered tap would
// carry a NaN or an infinity into its neighbours before it could be dropped.
uniform sampler2D source;
uniform float threshold, knee, most;

vec3 excess(ivec2 texel) {
  vec3 color = texelFetch(source, texel, 0).rgb;
  if (any(isnan(color)) || any(isinf(color))) return vec3(0);
  color = clamp(color, 0.0, most);
  float peak = max(color.r, max(color.g, color.b));
  float width = knee * threshold;
  float soft = clamp(peak - threshold + width, 0.0, 2.0 * width);
  return color * (max(peak - threshold, soft * soft / max(4.0 * width, 1e-6)) / max(peak, 1e-6));
}

// Each texel counts by the share of it that this pixel covers, so that odd sizes lose no light.
vec4 shade(vec2 uv) {
  ivec2 size = textureSize(source, 0);
  ivec2 from = weft_pixel * size, to = from + size; // in 1 / weft_size of a texel
  ivec2 first = min(2 * weft_pixel, size - 1);
  vec3 sum = vec3(0);
  for (int y = first.y; y * weft_size.y < to.y; y++) {
    for (int x = first.x; x * weft_size.x < to.x; x++) {
      ivec2 start = ivec2(x, y) * weft_size;
      vec2 share = vec2(min(start + weft_size, to) - max(start, from)) / vec2(size);
      sum += share.x * share.y * excess(ivec2(x, y));
    }
  }
  return vec4(min(sum, most), 1);
}
