// Lays Y'CbCr out as a video's planes, one word to a thread. Chroma is sited on the left.
uniform sampler2D source;
writeonly buffer Frame { uint words[]; } frame;

float averaged(int component, ivec2 at, ivec2 span) {
  float sum = 0.0;
  for (int y = 0; y < span.y; y++)
    for (int x = 1 - span.x; x < span.x; x++)
      sum += float(span.x - abs(x)) *
             texelFetch(source, clamp(at * span + ivec2(x, y), ivec2(0), STORED_SIZE - 1), 0)[component];
  return sum / float(span.x * span.x * span.y);
}

// The sample of this component that starts at a byte of the frame; 0 if none does.
uint stored(int component, uvec4 part, uint place) {
  if (part.z == 0u || place < part.x) return 0u;
  ivec2 shift = component == 1 || component == 2 ? SHIFT : ivec2(0);
  uint within = (place - part.x) % max(part.y, 1u);
  ivec2 at = ivec2(within / max(part.z, 1u), (place - part.x) / max(part.y, 1u));
  if (uint(at.x) * part.z != within || any(greaterThan(at, (STORED_SIZE - 1) >> shift))) return 0u;
  float scale = component == 3 ? float((1 << DEPTH) - 1) : 65535.0 / float(1 << (16 - DEPTH));
  return uint(averaged(component, at, ivec2(1) << shift) * scale + 0.5) << part.w;
}

void main() {
  uint index = gl_GlobalInvocationID.y * weft_threads.x + gl_GlobalInvocationID.x, word = 0u;
  for (uint at = 0u; at < 4u; at += DEPTH > 8 ? 2u : 1u) {
    uint place = index * 4u + at;
    word |= (stored(0, PART1, place) | stored(1, PART2, place) | stored(2, PART3, place) | stored(3, PART4, place))
            << at * 8u;
  }
  if (index < uint(frame.words.length())) frame.words[index] = word;
}
