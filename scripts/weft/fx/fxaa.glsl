// After Timothy Lottes's method.
#include "finite.glsl"
#include "weft/color.glsl"
uniform sampler2D source;
uniform float threshold;

const float FARTHEST = 24.0;

// Where a tap touches a NaN or an infinity, this pixel's own colour stands in.
vec4 near(vec2 offset) {
  vec4 color = texture(source, (vec2(weft_pixel) + 0.5 + offset) / vec2(weft_size));
  return is_finite(color) ? color : texelFetch(source, weft_pixel, 0);
}

float lightness(vec2 offset) { return sqrt(max(luminance(near(offset).rgb), 0.0)); }

// How sharply it bends along `axis`, over three rows.
float bend(vec2 axis) {
  float sum = 0.0;
  for (float row = -1.0; row <= 1.0; row++)
    sum += (2.0 - abs(row)) * abs(lightness(row * axis.yx - axis) - 2.0 * lightness(row * axis.yx) +
                                  lightness(row * axis.yx + axis));
  return sum;
}

// How far the edge runs that way, and the lightness on it where it stops.
vec2 run(vec2 start, vec2 along, float tolerance) {
  float level = lightness(start), steps = 1.0, found;
  for (; abs(found = lightness(start + steps * along) - level) < tolerance && steps < FARTHEST; steps++)
    ;
  return vec2(steps - 0.5, abs(found) < tolerance ? 0.0 : found);
}

vec4 shade(vec2 uv) {
  vec4 own = texelFetch(source, weft_pixel, 0);
  if (!is_finite(own)) return own;
  float here = lightness(vec2(0));
  vec4 around =
      vec4(lightness(vec2(1, 0)), lightness(vec2(-1, 0)), lightness(vec2(0, 1)), lightness(vec2(0, -1))) -
      here;
  vec2 steepest = max(abs(around.xz), abs(around.yw));
  if (max(steepest.x, steepest.y) < max(0.03, threshold * here)) return own;
  bool level = bend(vec2(0, 1)) >= bend(vec2(1, 0));
  vec2 sides = level ? around.zw : around.xy, along = level ? vec2(1, 0) : vec2(0, 1);
  float rise = abs(sides.x) > abs(sides.y) ? sides.x : sides.y;
  vec2 across = rise == sides.x ? along.yx : -along.yx;
  vec2 ahead = run(0.5 * across, along, 0.2 * abs(rise)), behind = run(0.5 * across, -along, 0.2 * abs(rise));
  vec2 nearer = ahead.x < behind.x ? ahead : behind;
  // Only where the other side steps toward this pixel does the true edge pass through it.
  float cover = nearer.y * rise > 0.0 ? 0.5 - nearer.x / (ahead.x + behind.x) : 0.0;
  return near(cover * across);
}
