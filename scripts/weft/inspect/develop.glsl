// Makes each thumbnail's values visible, whatever their range.
uniform sampler2D atlas;
readonly buffer Ranges { uint words[]; } ranges;
uniform int cell, columns;

float unordered(uint word) {
  return word == 0u ? 0.0 : uintBitsToFloat(word >= 0x80000000u ? word ^ 0x80000000u : ~word);
}

vec4 shade(vec2 uv) {
  int slot = weft_pixel.y / cell * columns + weft_pixel.x / cell;
  float high = unordered(ranges.words[3 * slot]), low = -unordered(ranges.words[3 * slot + 1]);
  vec4 texel = texelFetch(atlas, weft_pixel, 0);
  vec3 v = texel.rgb;
  if (texel.a <= 0.0) return vec4(-texel.a, 0, -texel.a, 1);
  if (texel.a == 3.0) {
    uint mixed = (floatBitsToUint(v.r) * 31u + floatBitsToUint(v.g)) * 31u + floatBitsToUint(v.b);
    mixed = (mixed ^ mixed >> 15) * 0x9e3779b1u;
    return vec4(v == vec3(0) ? v : 0.2 + 0.7 * unpackUnorm4x8(mixed ^ mixed >> 13).gba, 1);
  }
  if (texel.a == 2.0 && high > low) return vec4((v - low) / (high - low), 1);
  if (low < -0.05 * high) return vec4(0.5 + 0.5 * v / max(-low, high), 1);
  if (high > 1.0) v *= (1.0 + v / (high * high)) / (1.0 + v);
  else if (high > 0.0 && high < 0.1) v /= high;
  return vec4(pow(max(v, 0.0), vec3(1.0 / 2.2)), 1);
}
