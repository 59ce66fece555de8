// For each member of a crowd, the weight of each morph target.
#include "keys.glsl"

layout(local_size_x = 64) in;

// Its track has `width` weights for each key, and starts at this one.
struct Target { Track track; uint width; float rest; };

readonly buffer Targets { Target at[]; } targets;
writeonly buffer Weights { float at[]; } weights;
uniform uint count;

void main() {
  uint index = gl_GlobalInvocationID.x, member = gl_GlobalInvocationID.y;
  if (index >= count) return;
  Target target = targets.at[index];
  float weight = target.rest;
  if (target.track.count > 0u)
    weight = number_at(target.track, locate(target.track, times[member]), target.width, 0u);
  weights.at[member * count + index] = weight;
}
