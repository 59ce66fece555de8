uniform sampler2D source, glow;
uniform float intensity, most;

vec4 shade(vec2 uv) {
  vec4 color = texelFetch(source, weft_pixel, 0);
  // The glow may not push a finite pixel past what its format holds.
  vec3 room = max(most - color.rgb, 0.0);
  return vec4(color.rgb + min(intensity * texture(glow, uv).rgb, room), color.a);
}
