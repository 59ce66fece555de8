// The sum of log luminance over a block, and how many pixels that is. Black ones say nothing of the light.
#include "weft/color.glsl"
uniform sampler2D source;

vec4 shade(vec2 uv) {
  vec2 sum = vec2(0);
  for (int i = 0; i < 16; i++) {
    ivec2 at = 4 * weft_pixel + ivec2(i % 4, i / 4);
    float light =
        all(lessThan(at, textureSize(source, 0))) ? luminance(finite(texelFetch(source, at, 0)).rgb) : 0.0;
    if (light > 1e-9) sum += vec2(log2(light), 1);
  }
  return vec4(sum, 0, 0);
}
