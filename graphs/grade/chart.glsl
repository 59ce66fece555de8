// What is graded when there is no plate: every hue, and a grey row, over twelve stops around middle grey.
vec4 shade(vec2 uv) {
  vec3 hue = uv.y > 0.85 ? vec3(1)
                         : pow(0.55 + 0.45 * cos(6.2831853 * (uv.y / 0.85 - vec3(0, 1, 2) / 3.0)), vec3(2));
  return vec4(hue * 0.18 * exp2(floor(13.0 * uv.x) - 6.0), 1);
}
