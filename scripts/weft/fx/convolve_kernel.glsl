#pragma once

// The weights for a picture's four channels, from a texel of a kernel.
vec4 weights_of(vec4 texel) {
#ifdef GREY
  return texel.rrrr;
#else
  return vec4(texel.rgb, texel.g + ((texel.r - texel.g) + (texel.b - texel.g)) / 3.0);
#endif
}

// What a result is divided by, given the sums of the weights.
vec4 divisor_of(vec4 totals) {
#ifdef NORMALIZE
  return mix(totals, vec4(1), equal(totals, vec4(0)));
#else
  return vec4(1);
#endif
}
