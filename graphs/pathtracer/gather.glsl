// A running mean.
uniform sampler2D before, traced, count;

vec4 shade(vec2 uv) {
  return mix(texelFetch(before, weft_pixel, 0), texelFetch(traced, weft_pixel, 0),
             1.0 / texelFetch(count, ivec2(0), 0).r);
}
