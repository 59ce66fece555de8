// Light as Y'CbCr of limited range, scaled to 16 bits.
uniform sampler2D source;

vec4 shade(vec2 uv) {
  vec4 c = texelFetch(source, weft_pixel, 0);
  CONVERT
  c = clamp(mix(c, vec4(0.0), isnan(c)), 0.0, 1.0);
  float y = dot(c.rgb, vec3(LUMA.x, 1.0 - LUMA.x - LUMA.y, LUMA.y));
  vec2 difference = (c.br - y) / (2.0 * (1.0 - LUMA.yx));
  return vec4(vec3(16.0 + 219.0 * y, 128.0 + 224.0 * difference) * 256.0 / 65535.0, c.a);
}
