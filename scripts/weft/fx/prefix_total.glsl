// The total of each block.
#include "prefix_block.glsl"
writeonly buffer Totals { TYPE at[]; } totals;

void main() {
  FOUR sum = FOUR(0);
  for (uint chunk = 0u; chunk < chunks; chunk++) {
    [[unroll]] for (uint row = 0u; row < 4u; row++) sum += load(place_of(gl_WorkGroupID.x, chunk, row));
  }
  TYPE total = sum_threads(sum_of(sum));
  if (me == 0u) totals.at[gl_WorkGroupID.x] = total;
}
