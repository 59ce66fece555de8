// A pair stands for many smears: the longest, and the one that goes farthest across that.
#pragma once

// How far a smear goes across another.
float across(vec2 smear, vec2 other) { return abs(smear.x * other.y - smear.y * other.x) / max(length(other), 1e-6); }

vec4 with_smear(vec4 pair, vec2 smear) {
  bool is_longest = dot(smear, smear) > dot(pair.xy, pair.xy);
  vec2 longest = is_longest ? smear : pair.xy, other = is_longest ? pair.xy : smear;
  return vec4(longest, across(other, longest) > across(pair.zw, longest) ? other : pair.zw);
}
