// A decoded frame's own codes as a video's planes, turned as they are shown. The two have the same chroma, and
// the same depth unless the range is limited, whose codes only gain zeros.
#extension GL_EXT_control_flow_attributes : require
#include "frame.glsl"
#include "put.glsl"

ivec4 parts[4] = frame.parts;

// Four samples in a row of a plane of this size, as it is stored.
ivec4 take(ivec4 part, ivec2 size, ivec2 start) {
  ivec2 corner = ivec2(lessThan(TURN[0] + TURN[1], vec2(0))) * (size - 1);
  ivec4 codes;
  [[unroll]] for (int x = 0; x < 4; x++) {
    ivec2 at = corner + ivec2(TURN[0]) * (start.x + x) + ivec2(TURN[1]) * start.y;
    codes[x] = stored(part, clamp(at, ivec2(0), size - 1));
  }
  return codes;
}

ivec4 alpha_at(ivec2 at) {
  if (!ALPHA) return ivec4(MOST_CODE);
  const uint most = (1u << DEPTH) - 1u;
  return ivec4((uvec4(take(parts[3], STORED_SIZE, at)) * uint(MOST_CODE) + most / 2u) / most);
}

ivec4 chroma_at(ivec4 part, ivec2 at) {
  return COLOUR ? take(part, CHROMA_SIZE, at) << OUT_DEPTH - DEPTH : ivec4(1 << OUT_DEPTH - 1);
}

void main() {
  ivec2 start = ivec2(gl_GlobalInvocationID) * ivec2(4, 1);
  [[unroll]] for (int i = 0; i < SPAN.x * SPAN.y; i++) {
    ivec2 at = start * SPAN + ivec2(4 * (i % SPAN.x), i / SPAN.x);
    if (at.y >= OUT_SIZE.y) continue;
    put(OUT_PART1, at, take(parts[0], STORED_SIZE, at) << OUT_DEPTH - DEPTH);
    if (OUT_PART4.z > 0) put(OUT_PART4, at, alpha_at(at));
  }
  put_chroma(start, chroma_at(parts[1], start), chroma_at(parts[2], start));
}
