vec4 hook() { return linearize(strength * delinearize(HOOKED_texOff(0))); }

