// The mean over each 4x4 block of slices, of the pixels at about the same distance.
uniform sampler2D source;

vec4 shade(vec2 uv) {
  float here = texelFetch(source, weft_pixel, 0).g;
  vec2 sum = vec2(0);
  for (int i = 0; i < 25; i++) {
    ivec2 offset = ivec2(i % 5, i / 5) - 2;
    vec2 tap = texelFetch(source, clamp(weft_pixel + offset, ivec2(0), weft_size - 1), 0).rg,
         edge = 1.0 - 0.5 * vec2(abs(offset) / 2);
    sum += vec2(tap.r, 1) * edge.x * edge.y * (1.0 - smoothstep(0.05, 0.15, abs(tap.g - here)));
  }
  return vec4(sum.x / sum.y);
}
