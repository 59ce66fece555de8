// `shade` gives the colour of one pixel, as linear light. uv runs from (0, 0) at the top left to (1, 1).
uniform float rings;

vec4 shade(vec2 uv) {
  vec2 place = (uv - 0.5) * vec2(weft_size) / float(weft_size.y);
  float radius = length(place);
  float ring = pow(0.5 + 0.5 * cos(6.2832 * (2.0 * rings * radius - weft_time)), 24.0);
  vec3 tint = mix(vec3(4.0, 1.2, 0.2), vec3(0.1, 0.6, 3.0), min(2.0 * radius, 1.0));
  return vec4(ring * tint * exp(-3.0 * radius), 1.0);
}
