uniform sampler2D source;

// ocio_shader.lua writes this.
vec4 transformed(vec4 c);

vec4 shade(vec2 uv) {
  vec4 c = texelFetch(source, weft_pixel, 0);
#ifdef PREMULTIPLIED
  // Light with no alpha, such as a glow, is transformed as it is.
  float cover = c.a > 0.0 ? c.a : 1.0;
  c = transformed(vec4(c.rgb / cover, c.a));
  return vec4(c.rgb * cover, c.a);
#else
  return transformed(c);
#endif
}
