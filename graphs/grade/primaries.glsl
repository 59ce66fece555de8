// Contrast turns about middle grey.
#include "weft/color.glsl"
uniform sampler2D plate;
uniform float exposure, contrast, saturation;
uniform vec3 balance;

vec4 shade(vec2 uv) {
  vec4 color = finite(texture(plate, uv));
  vec3 light = color.rgb * balance * exp2(exposure);
  light = max(mix(vec3(luminance(light)), light, saturation), 1e-12);
  return vec4(min(0.18 * pow(light / 0.18, vec3(contrast)), 65000.0), color.a);
}
