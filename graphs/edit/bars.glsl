// Stands in for a stream that is not given.
uniform float seed;

vec4 shade(vec2 uv) {
  float bar = floor(uv.x * 7.0 + weft_time * seed * 0.5);
  vec3 colour = 0.3 + 0.28 * cos(bar * 0.9 + seed * 2.0 + vec3(0.0, 2.1, 4.2));
  return vec4(colour * (1.0 - 0.8 * uv.y), 1.0);
}
