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

uint least_of(uvec4 four) { return min(min(four.x, four.y), min(four.z, four.w)); }
uint most_of(uvec4 four) { return max(max(four.x, four.y), max(four.z, four.w)); }

// Adding the smallest normal half puts a subnormal one's last bit where a normal one has it.
uvec4 cut_subnormals(uvec4 cut) {
  const float SMALLEST_NORMAL = 1.0 / 16384.0;
  vec4 size = abs(uintBitsToFloat(cut));
  vec4 raised = uintBitsToFloat(floatBitsToUint(size + SMALLEST_NORMAL) & 0xffffe000u);
  uvec4 lowered = floatBitsToUint(raised - SMALLEST_NORMAL) | cut & 0x80000000u;
  return mix(cut, lowered, lessThan(size, vec4(SMALLEST_NORMAL)));
}

// Towards zero, as lavapipe and NVIDIA store halves. What is too large stays finite. Pictures are full of
// zeros, so those take the short way too: doubling drops the sign, and one less than zero wraps round.
uvec4 to_halves(uvec4 bits, uint zero) {
  uvec4 cut = bits & (0xffffe000u ^ zero);
  bool fits = most_of(2u * cut) <= 2u * LARGEST_HALF;
  bool is_coarse = least_of(2u * cut - 1u) >= 2u * SMALLEST_NORMAL_HALF - 1u;
  if (fits && is_coarse)
    return cut;
  cut = cut_subnormals(cut);
  // This is `fits` again: worked out anew, it leaves the short way faster on NVIDIA's driver.
  if (most_of(cut & 0x7fffffffu) <= LARGEST_HALF)
    return cut;
  uvec4 size = cut & 0x7fffffffu;
  uvec4 rounded = mix(min(size, LARGEST_HALF), size, equal(size, uvec4(INFINITY))) | cut & 0x80000000u;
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
