// A video's frame, from its planes as they are to R'G'B'A.
#include "frame.glsl"

ivec4 parts[4] = frame.parts;

#if SUBSAMPLED
readonly uniform uimage2D pairs;

vec4 pair_at(int x, int y) { return vec4(ivec4(imageLoad(pairs, ivec2(x, y)))); }

// The two rows of chroma around a row of luma, and the weight of the second.
struct Rows { int above, below; float weight; };

Rows rows_of_frame(int y) {
  float place = max((float(y) - SITE.y) * (1.0 / float(1 << SHIFT.y)), 0.0);
  int above = int(place);
  return Rows(above, min(above + 1, CHROMA_SIZE.y - 1), place - float(above));
}

// Rows of chroma lie where they would in a whole frame, but belong to the two fields by turns.
Rows rows_of_field(int y) {
  int field = y & 1;
  float place = max((float(y - 2 * field) - SITE.y) * 0.25, 0.0);
  int above = min(2 * int(place) + field, CHROMA_SIZE.y - 1);
  return Rows(above, above + 2 < CHROMA_SIZE.y ? above + 2 : above, fract(place));
}

// The weights are eighths at the finest, so nothing is rounded here.
vec2 chroma(ivec2 at) {
  Rows rows = FIELDS && (ALPHA || parts[3].x == 0) ? rows_of_field(at.y) : rows_of_frame(at.y);
  float place = max((float(at.x) - SITE.x) * (1.0 / float(1 << SHIFT.x)), 0.0);
  int left = int(place);
  vec4 pair = pair_at(left, rows.above);
  if (SHIFT.y > 0) pair += rows.weight * (pair_at(left, rows.below) - pair);
  return pair.xy + (place - float(left)) * (pair.zw - pair.xy);
}
#else
vec2 chroma(ivec2 at) { return vec2(stored(parts[1], at), stored(parts[2], at)); }
#endif

const float MOST = float((1 << DEPTH) - 1), UNIT = float(1 << (DEPTH - 8));

// What a step of Cb and of Cr adds to blue and to red, and so takes from green.
const vec2 TO_OWN = 2.0 * (1.0 - LUMA.yx) / (FULL ? MOST : 224.0 * UNIT);
const vec2 TO_GREEN = -TO_OWN * LUMA.yx / (1.0 - LUMA.x - LUMA.y);

vec4 shade(vec2 uv) {
  ivec2 at = ivec2(TURN[0]) * weft_pixel.x + ivec2(TURN[1]) * weft_pixel.y +
             ivec2(lessThan(TURN[0] + TURN[1], vec2(0))) * (STORED_SIZE - 1);
  float luma = float(stored(parts[0], at));
  float y = FULL ? luma / MOST : (luma - 16.0 * UNIT) / (219.0 * UNIT);
  vec4 c = vec4(y, y, y, ALPHA ? float(stored(parts[3], at)) / MOST : 1.0);
  if (COLOUR && LUMA.x == 0.0) {
    c.gb = chroma(at) / MOST;
  } else if (COLOUR) {
    vec2 difference = chroma(at) - 128.0 * UNIT;
    c.br += TO_OWN * difference;
    c.g += dot(TO_GREEN, difference);
  }
  CONVERT
  return c;
}
