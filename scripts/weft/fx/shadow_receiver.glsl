// The finest cascade that holds the place decides. The place is lifted off its surface, which must not shadow
// itself. All is in view space, which stays precise far from the world's origin.
#include "weft/depth.glsl"
uniform sampler2D source;
uniform sampler2DArrayShadow maps;
uniform mat4 unproject, lights[CASCADES];

vec4 shade(vec2 uv) {
  if (!weft_is_surface(texelFetch(source, weft_pixel, 0).r, weft_far_depth(unproject))) return vec4(1);
  vec3 place = place_of(source, unproject, weft_pixel), normal = normal_of(source, unproject, weft_pixel);
  float texel = 1.0 / float(textureSize(maps, 0).x);
  for (int i = 0; i < CASCADES; i++) {
    float lift = 4.0 * texel / length(transpose(mat3(lights[i]))[0]);
    vec3 at = (lights[i] * vec4(place + lift * normal, 1)).xyz;
    if (!(max(abs(at.x), abs(at.y)) <= 1.0 - 6.0 * texel && at.z <= 1.0)) continue;
    float lit = 0.0;
    for (int tap = 0; tap < 9; tap++)
      lit += textureGrad(
          maps, vec4(vec2(0.5, -0.5) * at.xy + 0.5 + texel * vec2(tap % 3 - 1, tap / 3 - 1), i, at.z),
          vec2(0), vec2(0));
    return vec4(lit / 9.0);
  }
  return vec4(1);
}
