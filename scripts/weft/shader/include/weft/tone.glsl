#pragma once

// The tone curve of the Khronos PBR Neutral specification, for a display whose white is `top`. It takes away
// the 4% that a dielectric reflects, so a surface under an even light of 1 shows its base colour, up to 0.8.
vec3 pbr_neutral(vec3 light, float top) {
  const float REFLECTED = 0.04, KNEE = 0.8 - REFLECTED, FADING = 0.15;
  float toe = min(min(light.r, light.g), min(light.b, 2.0 * REFLECTED));
  vec3 color = (light - (toe - toe * toe / (4.0 * REFLECTED))) / top;
  float peak = max(color.r, max(color.g, color.b));
  if (peak <= KNEE)
    return top * color;
  float shown = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
  return top * shown * mix(vec3(1), color / peak, 1.0 / (FADING * (peak - shown) + 1.0));
}
