// The sky within one texel of a cube, from samples that lie closer together than the sky's own texels.
#include "environment_cube.glsl"
#include "weft/color.glsl"
#include "weft/lighting.glsl"
uniform sampler2D sky;

// `light` gets the light times the solid angle, and that angle; `heading`, the directions times their luminance.
void survey(int face, ivec2 texel, int side, out vec4 light, out vec3 heading) {
  ivec2 extent = textureSize(sky, 0);
  int count = clamp((max(extent.x, 2 * extent.y) + side - 1) / side, 2, 192);
  light = vec4(0);
  heading = vec3(0);
  for (int i = 0; i < count * count; i++) {
    vec4 way = through(face, (vec2(texel) + (vec2(i % count, i / count) + 0.5) / float(count)) / float(side));
    vec4 seen = vec4(textureLod(sky, latitude_longitude(way.xyz), 0.0).rgb, 1) * way.w / float(count * count);
    light += seen;
    heading += way.xyz * (luminance(seen.rgb) + 1e-12);
  }
  light /= float(side * side);
}
