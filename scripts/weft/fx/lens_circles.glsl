// The colour, with the radius of its circle of confusion as alpha: negative in front of the focus. A colour that
// is not finite stays so, and a depth that is not counts as far.
#include "weft/depth.glsl"
uniform sampler2D source, depth;
uniform mat4 unproject;
uniform float focus, radius;

vec4 shade(vec2 uv) {
  float z = texelFetch(depth, ivec2(uv * vec2(textureSize(depth, 0))), 0).r;
  float away = -place_at(unproject, uv, weft_is_depth(z) ? z : weft_far_depth(unproject)).z;
  return vec4(texelFetch(source, weft_pixel, 0).rgb, radius * (1.0 - focus / max(away, 0.5 * focus)));
}
