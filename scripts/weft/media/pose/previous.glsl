// What a buffer held in the last frame. In the first, nothing has moved.
#include "rows.glsl"

readonly buffer Now { float at[]; } now;
readonly buffer Before { float at[]; } before;
writeonly buffer Previous { float at[]; } previous;
uniform bool is_first;
uniform bool has_pairs;  // of matrices, of which the first stays this frame's

void main() {
  uint index = own_index();
  if (index >= count) return;
  bool stays = is_first || has_pairs && index % 32u < 16u;
  previous.at[index] = stays ? now.at[index] : before.at[index];
}
