// A decoded frame. It begins with the offset, stride, step and shift of each component, which change from
// frame to frame. Read those in a global's initializer, where lavapipe loads them once for all its lanes.
readonly buffer Frame { ivec4 parts[4]; uint words[]; } frame;

const int HEADER_BYTES = 64;

int stored(ivec4 part, ivec2 at) {
  int place = part.x - HEADER_BYTES + at.y * part.y + at.x * part.z;
  return int(frame.words[uint(place) >> 2] >> ((place & 3) * 8 + part.w)) & (1 << DEPTH) - 1;
}
