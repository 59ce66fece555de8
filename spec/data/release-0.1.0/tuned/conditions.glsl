#version 330
#include "shape.glsl"
#define TWICE(x) (2.0 * (x))

#if MODE == 1
uniform float gain = 3.0;
#elif defined(MODE)
uniform float gain = 5.0;
#else
#error MODE is needed
#endif

vec4 shade(vec2 uv) { return with_shape(TWICE(gain) * SCALE); }
