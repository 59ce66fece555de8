vec4 hook() {
#if taps == 2
  return HOOKED_tex(HOOKED_pos + vec2(HOOKED_pt.x, 0));
#else
  return vec4(0);
#endif
}

