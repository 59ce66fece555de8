uniform sampler2D source, top;
uniform float opacity;

vec4 shade(vec2 uv) {
  vec4 a = textureSize(top, 0) == weft_size ? texelFetch(top, weft_pixel, 0) : texture(top, uv),
       b = texelFetch(source, weft_pixel, 0);
  return mix(b, RESULT, opacity);
}
