// A video's frame, from its planes as they are to R'G'B'A.
readonly buffer Frame { uvec4 parts[4]; uint words[]; } frame;

float stored(int component, ivec2 at) {
  uvec4 part = frame.parts[component];
  uint place = part.x + uint(at.y) * part.y + uint(at.x) * part.z - 64u;
  return float(bitfieldExtract(frame.words[place >> 2], int((place & 3u) * 8u + part.w), DEPTH));
}

vec2 chroma_at(ivec2 at) {
  at = clamp(at, ivec2(0), (STORED_SIZE - 1) >> SHIFT);
  return vec2(stored(1, at), stored(2, at));
}

vec2 chroma(ivec2 at) {
  if (SHIFT == ivec2(0)) return chroma_at(at);
  vec2 place = (vec2(at) - SITE) / vec2(ivec2(1) << SHIFT), part = fract(place);
  ivec2 corner = ivec2(floor(place));
  return mix(mix(chroma_at(corner), chroma_at(corner + ivec2(1, 0)), part.x),
             mix(chroma_at(corner + ivec2(0, 1)), chroma_at(corner + 1), part.x), part.y);
}

vec4 shade(vec2 uv) {
  ivec2 at = ivec2(TURN * vec2(weft_pixel)) + ivec2(lessThan(TURN * vec2(1), vec2(0))) * (STORED_SIZE - 1);
  float most = float((1 << DEPTH) - 1), unit = float(1 << (DEPTH - 8));
  float y = FULL ? stored(0, at) / most : (stored(0, at) / unit - 16.0) / 219.0;
  vec4 c = vec4(y, y, y, ALPHA ? stored(3, at) / most : 1.0);
  if (COLOUR && LUMA.x == 0.0) {
    c.gb = chroma(at) / most;
  } else if (COLOUR) {
    vec2 difference = (chroma(at) - 128.0 * unit) / (FULL ? most : 224.0 * unit);
    c.rb += 2.0 * (1.0 - LUMA) * difference.yx;
    c.g = (y - dot(LUMA, c.rb)) / (1.0 - LUMA.x - LUMA.y);
  }
  CONVERT
  return c;
}
