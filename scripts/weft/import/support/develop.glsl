// From light to what the display shows. Each fragment is developed before it is blended and resolved, so that
// bright edges stay smooth, and unlit colours and the background stay exact.
#include "weft/tone.glsl"
struct Look {
  float exposure;
  bool tone;
};
uniform Look look;

vec3 developed(vec3 light) {
  const float MOST_IN_HALVES = 65000.0;
  light = clamp(light, 0.0, MOST_IN_HALVES);
  return look.tone ? pbr_neutral(light, weft_headroom) : light;
}

vec3 exposed(vec3 light) {
  return light * exp2(look.exposure);
}
