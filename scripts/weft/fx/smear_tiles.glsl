// The pair of each tile.
#include "smear_pair.glsl"
uniform sampler2D source;

vec4 shade(vec2 uv) {
  vec4 pair = vec4(0);
  for (int i = 0; i < TILE * TILE; i++) {
    ivec2 at = min(TILE * weft_pixel + ivec2(i % TILE, i / TILE), textureSize(source, 0) - 1);
    pair = with_smear(pair, texelFetch(source, at, 0).xy);
  }
  return pair;
}
