uniform sampler2D back, left, right;
uniform float slide;

vec3 over(vec3 under, sampler2D inset, ivec2 corner) {
  ivec2 at = weft_pixel - corner, size = textureSize(inset, 0);
  float outside = length(max(vec2(max(-at, at - size + 1)), 0.0));
  float shadow = 0.7 * (1.0 - smoothstep(0.0, 0.03 * float(weft_size.y), outside));
  return outside > 0.0 ? under * (1.0 - shadow) : texelFetch(inset, at, 0).rgb;
}

vec4 shade(vec2 uv) {
  ivec2 size = textureSize(left, 0);
  int margin = weft_size.y / 18;
  float shown = slide > 0.0 ? smoothstep(0.0, slide, weft_time) : 1.0;
  int top = weft_size.y + margin - int(shown * float(size.y + 2 * margin));
  vec3 c = over(texelFetch(back, weft_pixel, 0).rgb, left, ivec2(margin, top));
  return vec4(over(c, right, ivec2(weft_size.x - size.x - margin, top)), 1.0);
}
