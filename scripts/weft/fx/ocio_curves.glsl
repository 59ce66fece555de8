// 1D LUTs, both ways. Those with a half domain have an entry for each half float, by its bits.
#include "ocio_table.glsl"

const int HALF_SIGN = 0x8000, HALF_NAN = 0x7e00;

// Each channel from an entry of its own.
vec3 entries(Table table, ivec3 index) {
  return vec3(entry(table, index.r).r, entry(table, index.g).g, entry(table, index.b).b);
}

vec3 between_entries(Table table, ivec3 index, vec3 beyond) {
  vec3 low = entries(table, index), high = entries(table, index + ivec3(greaterThan(beyond, vec3(0))));
  return low + beyond * (high - low);
}

vec3 through_curves(Table table, vec3 value) {
  vec3 at = within_unit(value) * float(table.size - 1);
  return between_entries(table, ivec3(at), fract(at));
}

vec3 through_half_curves(Table table, vec3 value) {
  vec3 size = min(abs(value), 65504.0);
  // A float has 13 more bits than a half, and an exponent that is 112 more. The smallest halves are evenly spaced.
  ivec3 bits = floatBitsToInt(size);
  vec3 steps = size * 16777216.0;
  bvec3 is_small = lessThan(steps, vec3(1024));
  ivec3 index = mix((bits >> 13) - (112 << 10), ivec3(steps), is_small);
  vec3 beyond = mix(vec3(bits & 8191) / 8192.0, fract(steps), is_small);
  index = mix(index, ivec3(HALF_NAN), isnan(value)) | (floatBitsToInt(value) >> 16 & HALF_SIGN);
  return between_entries(table, index, mix(beyond, vec3(0), isnan(value)));
}

// Moves the middle channel to where it lay between the other two before.
vec3 with_hue_of(vec3 before, vec3 after) {
  int most = before.r > before.g && before.r > before.b ? 0 : before.g > before.b ? 1 : 2;
  int least = before.g > before.b && before.r > before.b ? 2 : before.r > before.g ? 1 : 0;
  float chroma = before[most] - before[least];
  float hue = chroma == 0.0 ? 0.0 : (before[3 - most - least] - before[least]) / chroma;
  after[3 - most - least] = after[least] + hue * (after[most] - after[least]);
  return after;
}

// The texels before curves that are to be searched: see bindings/ocio/table.h.
const int SIGNS = 0, POSITIVE_PART = 1, NEGATIVE_PART = 3, CURVES_HEADER = 5;

// The last entry of a part that is under the value, and how far the value lies toward the next.
ivec3 search_curves(Table table, ivec3 part, vec3 value, out vec3 beyond) {
  Table curves = Table(table.first + CURVES_HEADER, table.size);
  ivec3 index = ivec3(entries(table, part)), last = ivec3(entries(table, part + 1));
  for (int bit = 0; bit < 20; bit++) {
    int stride = 1 << (19 - bit);
    if (stride < table.size) {
      ivec3 next = min(index + stride, max(last - 1, index));
      index = mix(index, next, lessThan(entries(curves, next), value));
    }
  }
  vec3 low = entries(curves, index), high = entries(curves, min(index + 1, last));
  vec3 within = mix(clamp(value, low, high), value, isnan(value));
  beyond = mix(vec3(0), (within - low) / (high - low), greaterThan(high, low));
  return index;
}

vec3 back_through_curves(Table table, vec3 value) {
  vec3 beyond;
  ivec3 index = search_curves(table, ivec3(POSITIVE_PART), value * entry(table, SIGNS).rgb, beyond);
  return (vec3(index) + beyond) / float(table.size - 1);
}

// Of halves that are not negative.
vec3 half_values(ivec3 bits) {
  return mix(intBitsToFloat((bits + (112 << 10)) << 13), vec3(bits) / 16777216.0, lessThan(bits, ivec3(1024)));
}

vec3 back_through_half_curves(Table table, vec3 value) {
  vec3 signs = entry(table, SIGNS).rgb, at_zero = signs * entry(table, CURVES_HEADER).rgb;
  bvec3 is_positive = equal(greaterThan(signs, vec3(0)), greaterThanEqual(value, at_zero));
  vec3 side = mix(vec3(-1), vec3(1), is_positive), beyond;
  ivec3 part = mix(ivec3(NEGATIVE_PART), ivec3(POSITIVE_PART), is_positive);
  ivec3 index = search_curves(table, part, value * signs * side, beyond) & ~HALF_SIGN;
  vec3 low = half_values(index);
  return side * (low + beyond * (half_values(index + 1) - low));
}
