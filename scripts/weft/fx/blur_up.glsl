// One axis of the way up from the grid, x first. A thread makes EACH pixels in a line, which share their
// fetches.
#include "blur_grid.glsl"
#include "store.glsl"
layout(local_size_x = GROUP.x, local_size_y = GROUP.y) in;
uniform sampler2D source;

#if AXIS == 0
uniform sampler2D picture;
vec4 fetch(ivec2 at) {
  if (has_grid) return texelFetch(source, at, 0);
  return texelFetch(picture, at, 0);
}
#else
vec4 fetch(ivec2 at) { return texelFetch(source, at, 0); }
#endif

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  int start = at[AXIS] *= EACH;
  if (at.x >= extent.x || at.y >= (AXIS == 0 ? points.y : extent.y)) return;
  vec4 sums[EACH];
  float totals[EACH];
  [[unroll]] for (int i = 0; i < EACH; i++) {
    sums[i] = vec4(0);
    totals[i] = 0.0;
  }
  int first = (start - reach + (margin + 1) * spacing - 1) / spacing;
  for (int place = (first - margin) * spacing, point = has_grid ? first : place; place < start + EACH + reach;
       place += spacing, point++) {
    vec4 texel = fetch(moved(at, AXIS, clamp(point, 0, points[AXIS] - 1)));
    float offset = start - place;
    [[unroll]] for (int i = 0; i < EACH; i++) {
      // Left out and not weighed by zero, so that an infinity goes no further than `reach`.
      bool counts = abs(offset + i) <= reach;
      float weight = weight_at(offset + i);
      sums[i] = counts ? sums[i] + weight * texel : sums[i];
      totals[i] += counts ? weight : 0.0;
    }
  }
  [[unroll]] for (int i = 0; i < EACH; i++) store(moved(at, AXIS, start + i), sums[i] / totals[i]);
}
