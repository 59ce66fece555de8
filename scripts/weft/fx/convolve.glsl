// The direct sum. A thread makes EACH pixels in a line along AXIS, and slides a window of texels along them,
// so that one fetch serves them all.
#include "store.glsl"
#include "convolve_kernel.glsl"
layout(local_size_x = 16, local_size_y = 8) in;
uniform sampler2D source, kernel;

const ivec2 ALONG = ivec2(1 - AXIS, AXIS), ACROSS = ALONG.yx;

ivec2 last = textureSize(source, 0) - 1;

vec4 fetch(ivec2 at) { return texelFetch(source, clamp(at, ivec2(0), last), 0); }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID) * (EACH * ALONG + ACROSS);
  ivec2 sides = textureSize(kernel, 0);
  if (any(greaterThan(at, last))) return;
  vec4 sums[EACH], window[EACH], totals = vec4(0);
  [[unroll]] for (int i = 0; i < EACH; i++) sums[i] = vec4(0);
  for (int line = 0; line < sides[1 - AXIS]; line++) {
    ivec2 start = at + sides / 2 - line * ACROSS;
    [[unroll]] for (int i = 1; i < EACH; i++) window[i] = fetch(start + i * ALONG);
    for (int tap = 0; tap < sides[AXIS]; tap++) {
      window[0] = fetch(start - tap * ALONG);
      vec4 weights = weights_of(texelFetch(kernel, tap * ALONG + line * ACROSS, 0));
      totals += weights;
      [[unroll]] for (int i = 0; i < EACH; i++) sums[i] += weights * window[i];
      [[unroll]] for (int i = EACH - 1; i > 0; i--) window[i] = window[i - 1];
    }
  }
  [[unroll]] for (int i = 0; i < EACH; i++) store(at + i * ALONG, sums[i] / divisor_of(totals));
}
