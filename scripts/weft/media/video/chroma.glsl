// Gathers subsampled chroma for decode.glsl, which would otherwise look up eight samples for every pixel.
// Texel x holds Cb and Cr of the samples x and x + 1; the last repeats. A thread fills RUN texels of a row.
#extension GL_EXT_control_flow_attributes : require
#include "frame.glsl"

writeonly uniform uimage2D pairs;

ivec4 blue = frame.parts[1], red = frame.parts[2];

ivec2 chroma_at(ivec2 at) {
  at.x = min(at.x, CHROMA_SIZE.x - 1);
  return ivec2(stored(blue, at), stored(red, at));
}

void main() {
  ivec2 start = ivec2(gl_GlobalInvocationID) * ivec2(RUN, 1);
  ivec2 left = chroma_at(start);
  [[unroll]] for (int x = 0; x < RUN; x++) {
    ivec2 at = start + ivec2(x, 0), right = chroma_at(at + ivec2(1, 0));
    imageStore(pairs, at, uvec4(left, right));
    left = right;
  }
}
