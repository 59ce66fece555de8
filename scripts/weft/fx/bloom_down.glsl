// Halves an image with the kernel 1 5 10 10 5 1, which is three bilinear taps an axis.
uniform sampler2D source;

vec4 shade(vec2 uv) {
  vec2 spacing = (5.0 / 6.0) / vec2(weft_size);
  const float weights[3] = float[](6.0 / 32.0, 20.0 / 32.0, 6.0 / 32.0);
  vec3 sum = vec3(0);
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 3; x++)
      sum += weights[x] * weights[y] * texture(source, uv + vec2(x - 1, y - 1) * spacing).rgb;
  return vec4(sum, 1);
}
