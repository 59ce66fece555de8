// The pair of all the smears that may reach each tile.
#include "smear_pair.glsl"
uniform sampler2D source;
uniform float radius;

// `apart` is from tile to tile, in pixels.
bool reaches(vec2 smear, vec2 apart) {
  return all(lessThanEqual(abs(apart), 0.5 * abs(smear) + TILE)) && across(apart, smear) <= 1.5 * TILE;
}

vec4 shade(vec2 uv) {
  int reach = int(radius) / TILE + 1;
  vec4 pair = vec4(0);
  for (int y = max(weft_pixel.y - reach, 0); y <= min(weft_pixel.y + reach, weft_size.y - 1); y++) {
    for (int x = max(weft_pixel.x - reach, 0); x <= min(weft_pixel.x + reach, weft_size.x - 1); x++) {
      vec4 other = texelFetch(source, ivec2(x, y), 0);
      vec2 apart = vec2(TILE * (ivec2(x, y) - weft_pixel));
      if (reaches(other.xy, apart)) pair = with_smear(pair, other.xy);
      if (reaches(other.zw, apart)) pair = with_smear(pair, other.zw);
    }
  }
  return pair;
}
