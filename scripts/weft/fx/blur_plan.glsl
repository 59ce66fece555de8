// The counts of workgroups for the passes whose size depends on sigma.
#include "blur_grid.glsl"
writeonly buffer Counts { uvec4 down_y, down_x, up_x; } counts;

uvec4 groups(ivec2 threads, ivec2 group) { return uvec4((threads + group - 1) / group, 1, 0); }

void main() {
  counts.down_y = has_grid ? groups(ivec2(extent.x, points.y), DOWN_GROUPS[1]) : uvec4(0);
  counts.down_x = has_grid ? groups(points, DOWN_GROUPS[0]) : uvec4(0);
  counts.up_x = groups(ivec2((extent.x + EACH - 1) / EACH, points.y), UP_GROUPS[0]);
}
