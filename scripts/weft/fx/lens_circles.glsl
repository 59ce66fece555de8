// The colour, with the radius of its circle of confusion as alpha: negative in front of the focus. A depth that
// is not finite counts as far, and a colour that is not has a circle wider than any lens makes.
#include "finite.glsl"
#include "weft/depth.glsl"
uniform sampler2D source, depth;
uniform mat4 unproject;
uniform float focus, radius;

vec4 shade(vec2 uv) {
  float z = texelFetch(depth, ivec2(uv * vec2(textureSize(depth, 0))), 0).r;
  float away = -place_at(unproject, uv, weft_is_depth(z) ? z : weft_far_depth(unproject)).z;
  vec4 color = vec4(texelFetch(source, weft_pixel, 0).rgb, radius * (1.0 - focus / max(away, 0.5 * focus)));
  return is_finite(color) ? color : vec4(0, 0, 0, 4.0 * radius + 4.0);
}
