#include "weft/color.glsl"
uniform sampler2D source;

vec4 shade(vec2 uv) { return clamp(finite(texelFetch(source, weft_pixel, 0)), 0.0, 65000.0); }
