// One axis of the way down to the grid, y first. A thread makes one point.
#include "blur_grid.glsl"
#include "store.glsl"
layout(local_size_x = DOWN_GROUPS[AXIS].x, local_size_y = DOWN_GROUPS[AXIS].y) in;
uniform sampler2D source;

const int BATCH = 4;

// The weight of the taps from `nearest` pixels away outwards. Of a wide curve, one tap stands for several.
float tail_from(int nearest) {
  float total = 0.0, taps = 1 + spacing / 32;
  for (float offset = nearest + 0.5 * (taps - 1.0); offset <= reach; offset += taps)
    total += weight_at(offset);
  return taps * total;
}

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID);
  if (at.y >= points.y || at.x >= (AXIS == 0 ? points.x : extent.x)) return;
  int centre = (at[AXIS] - margin) * spacing, edge = extent[AXIS] - 1;
  vec4 sum = vec4(0);
  float total = 0.0;
  // All the taps past an edge read the same texel.
  if (centre - reach < 0) {
    total = tail_from(centre + 1);
    sum = total * texelFetch(source, moved(at, AXIS, 0), 0);
  }
  if (centre + reach > edge) {
    float tail = tail_from(edge + 1 - centre);
    sum += tail * texelFetch(source, moved(at, AXIS, edge), 0);
    total += tail;
  }
  // Several fetches at a time, since a wide blur has too few threads to hide their latency.
  int last = min(centre + reach, edge);
  for (int first = max(centre - reach, 0); first <= last; first += BATCH) {
    float offset = first - centre;
    [[unroll]] for (int i = 0; i < BATCH; i++) {
      float weight = first + i <= last ? weight_at(offset + i) : 0.0;
      sum += weight * texelFetch(source, moved(at, AXIS, min(first + i, last)), 0);
      total += weight;
    }
  }
  store(at, sum / total);
}
