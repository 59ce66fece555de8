uniform sampler2D source, stops;
uniform float most;

// A finite pixel stays finite.
vec4 shade(vec2 uv) {
  vec4 color = texelFetch(source, weft_pixel, 0);
  vec3 scaled = clamp(color.rgb * exp2(texelFetch(stops, ivec2(0), 0).r), -most, most);
  return vec4(mix(mix(scaled, color.rgb, isnan(color.rgb)), color.rgb, isinf(color.rgb)), color.a);
}
