uniform sampler2D source, stops;

vec4 shade(vec2 uv) {
  return texelFetch(source, weft_pixel, 0) * vec4(vec3(exp2(texelFetch(stops, ivec2(0), 0).r)), 1);
}
