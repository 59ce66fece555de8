uniform sampler2D source, top;
uniform float opacity;

vec4 multiplied(vec4 c) {
  return vec4(c.rgb * c.a, c.a);
}

#if defined(TOP_IS_STRAIGHT) || defined(SHIFT)
vec4 top_texel(ivec2 at) {
  vec4 c = texelFetch(top, clamp(at, ivec2(0), textureSize(top, 0) - 1), 0);
#ifdef TOP_IS_STRAIGHT
  c = multiplied(c);
#endif
  return c;
}

// A sampler would let the colours of clear texels leak into their neighbours.
vec4 top_between(vec2 at) {
  ivec2 low = ivec2(floor(at - 0.5));
  vec2 part = fract(at - 0.5);
  return mix(mix(top_texel(low), top_texel(low + ivec2(1, 0)), part.x),
             mix(top_texel(low + ivec2(0, 1)), top_texel(low + 1), part.x), part.y);
}
#endif

vec4 shade(vec2 uv) {
#if defined(SHIFT)
  vec2 at = (vec2(weft_pixel) + 0.5) * SCALE + SHIFT;
  vec4 a = vec4(0.0);
  if (all(greaterThanEqual(at, vec2(0.0))) && all(lessThan(at, vec2(textureSize(top, 0)))))
    a = SCALE == vec2(1.0) ? top_texel(ivec2(at)) : top_between(at);
#elif defined(TOP_IS_STRAIGHT)
  vec4 a = textureSize(top, 0) == weft_size ? multiplied(texelFetch(top, weft_pixel, 0))
                                            : top_between(uv * vec2(textureSize(top, 0)));
#else
  vec4 a = textureSize(top, 0) == weft_size ? texelFetch(top, weft_pixel, 0) : texture(top, uv);
#endif
  vec4 b = texelFetch(source, weft_pixel, 0);
#ifdef SOURCE_IS_STRAIGHT
  b = multiplied(b);
#endif
  return mix(b, RESULT, opacity);
}
