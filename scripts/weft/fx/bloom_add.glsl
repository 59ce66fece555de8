uniform sampler2D source, glow;
uniform float intensity;

vec4 shade(vec2 uv) {
  vec4 color = texelFetch(source, weft_pixel, 0);
  // The glow may not push a finite pixel past the largest half float.
  vec3 room = max(65504.0 - color.rgb, 0.0);
  return vec4(color.rgb + min(intensity * texture(glow, uv).rgb, room), color.a);
}
