#include "weft/tone.glsl"
uniform sampler2D source;
uniform float exposure, peak;
uniform float headroom = 0.0;

const float GREY = 0.18;

// Opens a curve that ends at 1 so that it ends at `top`, and keeps its value and slope at grey.
vec3 opened(vec3 v, float top) {
  vec3 t = max(v - GREY, 0.0) / (1.0 - GREY);
  return min(v, GREY) + (1.0 - GREY) * t / (1.0 - t * (top - 1.0) / (top - GREY));
}

// Stephen Hill's fit: into a wide gamut, along an S curve, and back. The gain keeps grey where it is.
vec3 aces(vec3 light, float top) {
  const mat3 TO_WIDE = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
  const mat3 FROM_WIDE =
      mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
  vec3 v = TO_WIDE * light * 1.4619;
  v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
  return opened(clamp(FROM_WIDE * v, 0.0, 1.0), top);
}

// Troy Sobotka's: inset primaries, 16.5 stops, and a sigmoid of slope 2 through grey, for a display of
// gamma 2.2.
vec3 agx(vec3 light, float top) {
  const mat3 INSET =
      mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
  vec3 stops = clamp(log2(max(INSET * light, 1e-10) / GREY), -10.0, 6.5), rise = 2.0 * stops / 16.5;
  bvec3 bright = greaterThan(stops, vec3(0));
  vec3 power = mix(vec3(3.0), vec3(3.25), bright), end = 2.0 * mix(vec3(10.0), vec3(6.5), bright) / 16.5;
  vec3 v = 0.5 + rise / pow(1.0 + pow(abs(rise) + 1e-9, power) * (pow(vec3(2), power) - pow(end, -power)),
                            1.0 / power);
  return opened(pow(clamp(inverse(INSET) * v, 0.0, 1.0), vec3(2.2)), top);
}

vec3 reinhard(vec3 light, float top) { return light / (1.0 + light / top); }

vec3 neutral(vec3 light, float top) { return pbr_neutral(light, top); }

// The knee of Report ITU-R BT.2390, in PQ, on the brightest channel.
vec3 bt2390(vec3 light, float top) {
  float brightest = max(light.r, max(light.g, light.b)), source_peak = peak * exp2(exposure);
  vec3 v = vec3(min(brightest, source_peak), top, source_peak);
  TO_PQ
  float value = v.x / v.z, most = v.y / v.z, knee = 1.5 * most - 0.5, t = (value - knee) / (1.0 - knee);
  if (value <= knee) return light;
  v = vec3(v.z * (mix(knee, most, t * t * (3.0 - 2.0 * t)) + t * (1.0 - t) * (1.0 - t) * (1.0 - knee)));
  FROM_PQ
  return light * min(v.x, top) / brightest;
}

vec4 shade(vec2 uv) {
  vec4 color = texelFetch(source, weft_pixel, 0);
  vec3 light = mix(color.rgb, vec3(0), isnan(color.rgb)) * exp2(exposure);
  float top = headroom > 0.0 ? headroom : weft_headroom;
  return vec4(peak * exp2(exposure) <= top ? min(light, top) : CURVE(clamp(light, 0.0, 1e6), top), color.a);
}
