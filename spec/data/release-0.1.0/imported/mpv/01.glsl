vec4 hook() { return HOOKED_texOff(0) + 0.125; }

