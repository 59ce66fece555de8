// The pixel's smear from end to end, in pixels; its closeness; and whether its colour is finite.
#include "motion.glsl"
uniform sampler2D source;
uniform float shutter, radius;

vec4 shade(vec2 uv) {
  float close = closeness(weft_pixel);
  vec2 smear = shutter * velocity_of(weft_pixel, close) * vec2(weft_size);
  smear *= min(2.0 * radius / max(length(smear), 1e-6), 1.0);
  return vec4(smear, close, is_finite(texelFetch(source, weft_pixel, 0)));
}
