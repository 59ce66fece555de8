// One axis of a Gaussian, out to at least four sigmas.
uniform sampler2D source;
uniform vec2 axis;
uniform float sigma;

vec4 shade(vec2 uv) {
  vec2 texel = axis / vec2(weft_size);
  float falloff = 0.5 / max(sigma * sigma, 0.01);
  vec4 sum = texelFetch(source, weft_pixel, 0);
  float total = 1.0;
  // Texels i and i + 1 are one bilinear tap, placed between them by the ratio of their weights.
  for (float i = 1.0; i < 4.0 * sigma + 1.0; i += 2.0) {
    float ratio = exp(-(2.0 * i + 1.0) * falloff);
    float weight = exp(-i * i * falloff) * (1.0 + ratio);
    vec2 offset = (i + ratio / (1.0 + ratio)) * texel;
    sum += weight * (texture(source, uv - offset) + texture(source, uv + offset));
    total += 2.0 * weight;
  }
  return sum / total;
}
