// The colour, with the radius of its circle of confusion as alpha: negative in front of the focus.
#include "weft/depth.glsl"
uniform sampler2D source, depth;
uniform mat4 unproject;
uniform float focus, radius;

vec4 shade(vec2 uv) {
  float away = -place_of(depth, unproject, ivec2(uv * vec2(textureSize(depth, 0)))).z;
  return vec4(texelFetch(source, weft_pixel, 0).rgb, radius * max(1.0 - focus / away, -1.0));
}
