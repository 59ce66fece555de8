// One axis. Taps that fall outside the image are left out.
#include "kernels.glsl"

uniform sampler2D source;

vec4 shade(vec2 uv) {
  float count = float(textureSize(source, 0)[AXIS]), centre = uv[AXIS] * count - 0.5, total = 0.0;
  float stretch = max(count / float(weft_size[AXIS]), 1.0), reach = RADIUS * stretch;
  ivec2 at = weft_pixel;
  vec4 sum = vec4(0);
  for (float i = max(ceil(centre - reach), 0.0); i <= min(centre + reach, count - 1.0); i++) {
    float share = weight(abs(i - centre) / stretch);
    at[AXIS] = int(i);
    sum += share * texelFetch(source, at, 0);
    total += share;
  }
  return sum / total;
}
