// Stephen Hill's fit of the ACES film look: into a wide gamut, along an S curve, and back.
uniform sampler2D source;
uniform float exposure;

const mat3 TO_WIDE = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
const mat3 FROM_WIDE = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
const float GAIN = 1.4619; // keeps middle grey, 0.18, where it is

vec4 shade(vec2 uv) {
  vec4 color = texelFetch(source, weft_pixel, 0);
  vec3 light = mix(color.rgb, vec3(0), isnan(color.rgb)) * GAIN * exp2(exposure);
  vec3 v = TO_WIDE * clamp(light, 0.0, 1e6);
  v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
  return vec4(clamp(FROM_WIDE * v, 0.0, 1.0), color.a);
}
