#include "weft/color.glsl"
layout(local_size_x = 16, local_size_y = 8) in;
uniform sampler2D source;
uniform float low, high;
buffer Counts { uint counts[BINS]; } counts;

shared uint local[BINS];

void main() {
  for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += 128u) local[bin] = 0u;
  barrier();
  ivec2 at = ivec2(gl_GlobalInvocationID);
  float value = luminance(texelFetch(source, min(at, weft_size - 1), 0).rgb);
  bool counted = all(lessThan(at, weft_size)) && !isnan(value);
#ifdef LOG2
  value = log2(max(value, 1e-30));
#endif
  if (counted) atomicAdd(local[int(clamp((value - low) / (high - low) * BINS, 0.0, BINS - 1.0))], 1u);
  barrier();
  for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += 128u)
    if (local[bin] > 0u) atomicAdd(counts.counts[bin], local[bin]);
}
