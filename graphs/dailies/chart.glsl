// Stands in for a plate: log code values, rising from black to the highlights, under a band of hues.
vec4 shade(vec2 uv) {
  vec3 hue = cos(6.2832 * (uv.y + vec3(0.0, 1.0, 2.0) / 3.0));
  return vec4(mix(0.1, 0.7, floor(uv.x * 16.0) / 15.0) + 0.06 * hue * step(uv.y, 0.7), 1.0);
}
