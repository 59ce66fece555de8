vec4 hook() {
  vec2 counts = counted_tex(vec2(0.5)).xy;
  float place = gl_FragCoord.y / target_size.y;
  return vec4(HOOKED_texOff(0).g, shifted_texOff(0).r, texture(GAINS, 0.25).r * (counts.x + counts.y) + place, 1);
}
