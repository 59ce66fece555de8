uniform sampler2D source;
uniform ivec2 corner;
uniform vec4 color;

vec4 shade(vec2 uv) {
  ivec2 at = weft_pixel - corner;
  return all(lessThan(uvec2(at), uvec2(textureSize(source, 0)))) ? texelFetch(source, at, 0) : color;
}
