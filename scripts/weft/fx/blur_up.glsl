// One axis of the way up from the grid, x first. A thread makes EACH pixels in a line, which share their
// fetches.
#include "blur_grid.glsl"
#include "store.glsl"
layout(local_size_x = UP_GROUPS[AXIS].x, local_size_y = UP_GROUPS[AXIS].y) in;
uniform sampler2D source;

#if AXIS == 0
uniform sampler2D picture;
#endif

vec4 sums[EACH];
float totals[EACH];

// `image` has a texel on every `spacing` pixels, after `before` of them that lie past the edge.
void gather(sampler2D image, int before, ivec2 at) {
  int start = at[AXIS], first = (start - reach + (margin + 1) * spacing - 1) / spacing - margin;
  for (int point = first; point * spacing < start + EACH + reach; point++) {
    vec4 texel = texelFetch(image, moved(at, AXIS, clamp(point + before, 0, points[AXIS] - 1)), 0);
    float offset = start - point * spacing;
    [[unroll]] for (int i = 0; i < EACH; i++) {
      // Left out and not weighed by zero, so that an infinity goes no further than `reach`.
      bool counts = abs(offset + i) <= reach;
      float weight = weight_at(offset + i);
      sums[i] = counts ? sums[i] + weight * texel : sums[i];
      totals[i] += counts ? weight : 0.0;
    }
  }
}

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  at[AXIS] *= EACH;
  if (at.x >= extent.x || at.y >= (AXIS == 0 ? points.y : extent.y)) return;
  [[unroll]] for (int i = 0; i < EACH; i++) {
    sums[i] = vec4(0);
    totals[i] = 0.0;
  }
#if AXIS == 0
  if (has_grid) gather(source, margin, at);
  if (!has_grid) gather(picture, 0, at);
#else
  gather(source, has_grid ? margin : 0, at);
#endif
  [[unroll]] for (int i = 0; i < EACH; i++) store(moved(at, AXIS, at[AXIS] + i), sums[i] / totals[i]);
}
