// A workgroup counts a tile of the source in shared memory, and then adds its counts to the whole.
#include "tile.glsl"
#include "weft/color.glsl"
uniform float low, high;
buffer Counts { uint counts[BINS]; } counts;

const int ACROSS = TILE.x / GROUP.x;

shared uint local[BINS];

// A thread saves up pixels that fall in one bin, or on a flat picture all would queue for the same word.
int held_bin = 0;
uint held = 0u;

void count(float value) {
#ifdef LOG2
  value = log2(max(value, 1e-30));
#endif
  int bin = int(clamp((value - low) / (high - low) * BINS, 0.0, BINS - 1.0));
  if (bin != held_bin) {
    atomicAdd(local[held_bin], held);
    held_bin = bin;
    held = 0u;
  }
  held++;
}

void main() {
  for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += THREADS) local[bin] = 0u;
  barrier();
  for (int y = first.y; y <= last.y; y += GROUP.y) {
    float values[ACROSS];
    [[unroll]] for (int i = 0; i < ACROSS; i++)
      values[i] = luminance(texelFetch(source, ivec2(first.x + i * GROUP.x, y), 0).rgb);
    [[unroll]] for (int i = 0; i < ACROSS; i++)
      if (first.x + i * GROUP.x <= last.x && !isnan(values[i])) count(values[i]);
  }
  atomicAdd(local[held_bin], held);
  barrier();
  for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += THREADS)
    if (local[bin] > 0u) atomicAdd(counts.counts[bin], local[bin]);
}
