// Storing a result. With HALVES, the target holds half floats.
#pragma once
#extension GL_EXT_control_flow_attributes : require

writeonly uniform image2D target;

// A device may round halves towards zero, which would darken a picture a little in every pass. Adding a
// number whose last bit is worth as much as the half's, and taking it away again, rounds to the nearest.
vec4 nearest_half(vec4 value) {
  vec4 power = uintBitsToFloat(floatBitsToUint(value) & 0x7f800000u);
  precise vec4 large = clamp(power, 1.0 / 16384.0, 32768.0) * 12288.0;
  precise vec4 rounded = (value + large) - large;
  return mix(clamp(rounded, -65504.0, 65504.0), value, equal(floatBitsToUint(power), uvec4(0x7f800000u)));
}

void store(ivec2 at, vec4 value) {
#ifdef HALVES
  value = nearest_half(value);
#endif
  imageStore(target, at, value);
}
