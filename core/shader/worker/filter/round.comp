#version 460
// Rounds a texel to a value that its image holds exactly, and fills the channels that the image lacks.
//
// A filter does this to what it stores and to what it receives, whether or not the two are fused. The device's
// own rounding then has nothing left to do, so leaving out the store and the fetch changes no bit.
//
// Compilers also round otherwise once they see that one expression feeds another, or that a result is never
// used. So the texel comes in and goes out through a zero that they cannot see, and each channel that goes
// out depends on all that came in.

// As in program_rounding, whose other bits hold the count of channels and a salt.
const uint NONE = 0u, FLOAT32 = 1u, INTEGER32 = 2u, FLOAT16 = 3u, UNORM8 = 4u, UNORM16 = 5u;

// The bits of floats, without a sign.
const uint SMALLEST_NORMAL_HALF = 0x38800000u, LARGEST_HALF = 0x477fe000u;
const uint INFINITY = 0x7f800000u, NAN = 0x7fc00000u, ONE = 0x3f800000u;

// Towards zero, as lavapipe and NVIDIA store halves. What is too large stays finite.
uvec4 to_halves(uvec4 bits, uint zero) {
  uvec4 cut = bits & (0xffffe000u ^ zero);
  uvec4 above = 2u * cut - 2u * SMALLEST_NORMAL_HALF;
  if (max(max(above.x, above.y), max(above.z, above.w)) <= 2u * (LARGEST_HALF - SMALLEST_NORMAL_HALF))
    return cut;
  uvec4 size = cut & 0x7fffffffu;
  uvec4 lost = uvec4(clamp(126 - ivec4(size >> 23), 13, 24));
  uvec4 finite = mix(min(size, LARGEST_HALF) >> lost << lost, uvec4(0), equal(lost, uvec4(24)));
  uvec4 rounded = (mix(finite, size, equal(size, uvec4(INFINITY))) | cut & 0x80000000u);
  return mix(rounded, uvec4(NAN), greaterThan(size, uvec4(INFINITY))) ^ zero;
}

uvec4 to_other(uvec4 bits, uint kind, uint zero) {
  vec4 value = uintBitsToFloat(bits ^ zero);
  if (kind == UNORM8)
    return floatBitsToUint(unpackUnorm4x8(packUnorm4x8(value) ^ zero)) ^ zero;
  if (kind == UNORM16) {
    vec2 first = unpackUnorm2x16(packUnorm2x16(value.xy) ^ zero);
    vec2 second = unpackUnorm2x16(packUnorm2x16(value.zw) ^ zero);
    return floatBitsToUint(vec4(first, second)) ^ zero;
  }
  return bits ^ zero;
}

// `width` is the image's, and so below every bit of the salt. Constant parameters are passed by value.
uvec4 weft_round(const uvec4 bits, const uint rounding, const uint width) {
  uint kind = rounding & 15u, channels = rounding >> 4 & 15u;
  if (kind == NONE)
    return bits;
  uint zero = width & rounding & 0xffff0000u;
  uvec4 rounded;
  if (kind == FLOAT16)
    rounded = to_halves(bits, zero);
  else
    rounded = to_other(bits, kind, zero & (bits.x ^ bits.y ^ bits.z ^ bits.w));
  uvec4 missing = uvec4(0, 0, 0, kind == INTEGER32 ? 1u : ONE) ^ zero;
  return mix(missing, rounded, lessThan(uvec4(0, 1, 2, 3), uvec4(channels)));
}

void main() {}
